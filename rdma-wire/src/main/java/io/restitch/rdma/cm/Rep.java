package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.i32;
import static io.restitch.rdma.bytes.BigEndian.i64;
import static io.restitch.rdma.bytes.BigEndian.put32;
import static io.restitch.rdma.bytes.BigEndian.put64;
import static io.restitch.rdma.bytes.BigEndian.words;
import static io.restitch.rdma.cm.Bits.bit;
import static io.restitch.rdma.cm.Bits.bits;
import static io.restitch.rdma.cm.Bits.fits;
import static io.restitch.rdma.cm.Bits.flag;

import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;

/**
 * The passive side accepts a request.
 *
 * @param vendorId the vendor for enhanced connection establishment, or 0
 * @param localEecn the sender's end-to-end context; on XRC, its queue pair
 * @param startingPsn the first PSN that the sender expects to <em>receive</em>
 * @param responderResources how many READs and atomics the sender serves at once
 * @param initiatorDepth how many READs and atomics the sender has outstanding at most
 */
public record Rep(
    int localCommId,
    int remoteCommId,
    int vendorId,
    long localCaGuid,
    int localQkey,
    int localQp,
    int localEecn,
    int startingPsn,
    int responderResources,
    int initiatorDepth,
    int targetAckDelay,
    int failoverAccepted,
    boolean endToEndFlowControl,
    int rnrRetryCount,
    boolean srq,
    Bytes privateData)
    implements CmMessage.OfConnection {

  /** Checks that each field fits its place, and pads the private data. */
  public Rep {
    fits("vendorId", vendorId, 24);
    fits("localQp", localQp, 24);
    fits("localEecn", localEecn, 24);
    fits("startingPsn", startingPsn, 24);
    fits("responderResources", responderResources, 8);
    fits("initiatorDepth", initiatorDepth, 8);
    fits("targetAckDelay", targetAckDelay, 5);
    fits("failoverAccepted", failoverAccepted, 2);
    fits("rnrRetryCount", rnrRetryCount, 3);
    privateData = CmType.REP.pad(privateData);
  }

  /** Starts the reply to a request, with the reads that it asks for. */
  public static RepBuilder builder(Req request, int localCommId, int localQp, int startingPsn) {
    return new RepBuilder(request, localCommId, localQp, startingPsn);
  }

  @Override
  public CmType type() {
    return CmType.REP;
  }

  @Override
  public StringBuilder appendTo(StringBuilder text) {
    CmText.start(text, this).append(" qp=").append(localQp).append(" psn=").append(startingPsn);
    text.append(" readsIn=").append(responderResources).append(" readsOut=").append(initiatorDepth);
    return CmText.rpc(text, RpcPrivateData.find(privateData));
  }

  static Rep read(MemorySegment buffer, long body) {
    int qpWord = i32(buffer, body + 12);
    int eecnWord = i32(buffer, body + 16);
    int psnWord = i32(buffer, body + 20);
    int options = i32(buffer, body + 24);
    return new Rep(
        i32(buffer, body),
        i32(buffer, body + 4),
        (bits(qpWord, 0, 8) << 16) | (bits(eecnWord, 0, 8) << 8) | bits(psnWord, 0, 8),
        i64(buffer, body + 28),
        i32(buffer, body + 8),
        qpWord >>> 8,
        eecnWord >>> 8,
        psnWord >>> 8,
        options >>> 24,
        bits(options, 16, 8),
        bits(options, 11, 5),
        bits(options, 9, 2),
        flag(options, 8),
        bits(options, 5, 3),
        flag(options, 4),
        CmType.REP.readPrivateData(buffer, body));
  }

  void write(MemorySegment buffer, long body) {
    int qpWord = (localQp << 8) | (vendorId >>> 16);
    int eecnWord = (localEecn << 8) | bits(vendorId, 8, 8);
    int psnWord = (startingPsn << 8) | bits(vendorId, 0, 8);
    put64(buffer, body + 8, words(localQkey, qpWord));
    put64(buffer, body + 16, words(eecnWord, psnWord));
    int path = (targetAckDelay << 3) | (failoverAccepted << 1) | bit(endToEndFlowControl, 0);
    int receiver = (rnrRetryCount << 5) | bit(srq, 4);
    put32(
        buffer,
        body + 24,
        (responderResources << 24) | (initiatorDepth << 16) | (path << 8) | receiver);
    put64(buffer, body + 28, localCaGuid);
  }
}
