package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.i32;
import static io.restitch.rdma.bytes.BigEndian.i64;
import static io.restitch.rdma.bytes.BigEndian.put32;
import static io.restitch.rdma.bytes.BigEndian.put64;
import static io.restitch.rdma.bytes.BigEndian.u8;
import static io.restitch.rdma.cm.Bits.bit;
import static io.restitch.rdma.cm.Bits.bits;
import static io.restitch.rdma.cm.Bits.fits;
import static io.restitch.rdma.cm.Bits.flag;

import io.restitch.rdma.value.Bytes;
import io.restitch.rdma.value.PathMtu;
import java.lang.foreign.MemorySegment;

/**
 * The active side asks for a connection.
 *
 * @param localCommId the sender's number for the connection
 * @param vendorId the vendor for enhanced connection establishment, or 0
 * @param startingPsn the first PSN that the sender expects to <em>receive</em>
 * @param responderResources how many READs and atomics the sender serves at once
 * @param initiatorDepth how many READs and atomics the sender has outstanding at most
 * @param transportServiceType 0 for RC, 1 for UC, 2 for RD, 3 for the extended type
 * @param extendedTransportType 1 for XRC
 * @param pathMtu the MTU of both directions, as a code: see {@link #mtuBytes}
 * @param alternatePath {@link CmPath#NONE} if there is none
 */
public record Req(
    int localCommId,
    int vendorId,
    ServiceId serviceId,
    long localCaGuid,
    int localQkey,
    int localQp,
    int responderResources,
    int localEecn,
    int initiatorDepth,
    int remoteEecn,
    int remoteCmResponseTimeout,
    int transportServiceType,
    boolean endToEndFlowControl,
    int startingPsn,
    int localCmResponseTimeout,
    int retryCount,
    int pkey,
    int pathMtu,
    boolean rdcExists,
    int rnrRetryCount,
    int maxCmRetries,
    boolean srq,
    int extendedTransportType,
    CmPath primaryPath,
    CmPath alternatePath,
    boolean sapSupported,
    Bytes privateData)
    implements CmMessage.ForService {
  private static final String[] TRANSPORTS = {"RC", "UC", "RD", "extended"};

  /** Checks that each field fits its place, and pads the private data. */
  public Req {
    fits("vendorId", vendorId, 24);
    fits("localQp", localQp, 24);
    fits("responderResources", responderResources, 8);
    fits("localEecn", localEecn, 24);
    fits("initiatorDepth", initiatorDepth, 8);
    fits("remoteEecn", remoteEecn, 24);
    fits("remoteCmResponseTimeout", remoteCmResponseTimeout, 5);
    fits("transportServiceType", transportServiceType, 2);
    fits("startingPsn", startingPsn, 24);
    fits("localCmResponseTimeout", localCmResponseTimeout, 5);
    fits("retryCount", retryCount, 3);
    fits("pkey", pkey, 16);
    fits("pathMtu", pathMtu, 4);
    fits("rnrRetryCount", rnrRetryCount, 3);
    fits("maxCmRetries", maxCmRetries, 4);
    fits("extendedTransportType", extendedTransportType, 3);
    privateData = CmType.REQ.pad(privateData);
  }

  /** Starts a request for an RC connection, with the timeouts and retries that Linux uses. */
  public static ReqBuilder builder(
      ServiceId serviceId, int localCommId, int localQp, int startingPsn) {
    return new ReqBuilder(serviceId, localCommId, localQp, startingPsn);
  }

  /** Returns the path MTU, from 256 to 4096, or 0 if its code means nothing. */
  public int mtuBytes() {
    return PathMtu.bytes(pathMtu);
  }

  /** Tells whether the request is for an XRC connection. */
  public boolean isXrc() {
    return transportServiceType == 3 && extendedTransportType == 1;
  }

  @Override
  public CmType type() {
    return CmType.REQ;
  }

  @Override
  public StringBuilder appendTo(StringBuilder text) {
    CmText.service(CmText.hex(text, "REQ local=", localCommId), serviceId, ipHeader());
    text.append(' ').append(isXrc() ? "XRC" : TRANSPORTS[transportServiceType]);
    text.append(" qp=").append(localQp).append(" psn=").append(startingPsn);
    text.append(" mtu=").append(mtuBytes());
    text.append(" readsIn=").append(responderResources).append(" readsOut=").append(initiatorDepth);
    return CmText.rpc(text, RpcPrivateData.find(applicationData()));
  }

  static Req read(MemorySegment buffer, long body) {
    int qpWord = i32(buffer, body + 32);
    int localEecnWord = i32(buffer, body + 36);
    int remoteEecnWord = i32(buffer, body + 40);
    int psnWord = i32(buffer, body + 44);
    int options = i32(buffer, body + 48);
    return new Req(
        i32(buffer, body),
        bits(i32(buffer, body + 4), 0, 24),
        new ServiceId(i64(buffer, body + 8)),
        i64(buffer, body + 16),
        i32(buffer, body + 28),
        qpWord >>> 8,
        bits(qpWord, 0, 8),
        localEecnWord >>> 8,
        bits(localEecnWord, 0, 8),
        remoteEecnWord >>> 8,
        bits(remoteEecnWord, 3, 5),
        bits(remoteEecnWord, 1, 2),
        flag(remoteEecnWord, 0),
        psnWord >>> 8,
        bits(psnWord, 3, 5),
        bits(psnWord, 0, 3),
        options >>> 16,
        bits(options, 12, 4),
        flag(options, 11),
        bits(options, 8, 3),
        bits(options, 4, 4),
        flag(options, 3),
        bits(options, 0, 3),
        CmPath.read(buffer, body + 52, CmPath.Order.REQ),
        CmPath.read(buffer, body + 96, CmPath.Order.REQ),
        flag(u8(buffer, body + 139), 2),
        CmType.REQ.readPrivateData(buffer, body));
  }

  void write(MemorySegment buffer, long body) {
    int transport =
        (remoteCmResponseTimeout << 3) | (transportServiceType << 1) | bit(endToEndFlowControl, 0);
    int path = (pathMtu << 4) | bit(rdcExists, 3) | rnrRetryCount;
    int extensions = (maxCmRetries << 4) | bit(srq, 3) | extendedTransportType;
    put32(buffer, body, localCommId);
    put32(buffer, body + 4, vendorId);
    put64(buffer, body + 8, serviceId.value());
    put64(buffer, body + 16, localCaGuid);
    put64(buffer, body + 24, Integer.toUnsignedLong(localQkey));
    put32(buffer, body + 32, (localQp << 8) | responderResources);
    put32(buffer, body + 36, (localEecn << 8) | initiatorDepth);
    put32(buffer, body + 40, (remoteEecn << 8) | transport);
    put32(buffer, body + 44, (startingPsn << 8) | (localCmResponseTimeout << 3) | retryCount);
    put32(buffer, body + 48, (pkey << 16) | (path << 8) | extensions);
    primaryPath.write(buffer, body + 52, CmPath.Order.REQ, 0);
    alternatePath.write(buffer, body + 96, CmPath.Order.REQ, bit(sapSupported, 2));
  }
}
