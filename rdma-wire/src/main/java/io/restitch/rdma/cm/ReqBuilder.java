package io.restitch.rdma.cm;

import io.restitch.rdma.value.Bytes;
import io.restitch.rdma.value.PathMtu;

/** The fields of a {@link Req} for RC, UC or XRC. Those of RD take the record's constructor. */
public final class ReqBuilder {
  private final ServiceId serviceId;
  private final int localCommId;
  private final int localQp;
  private final int startingPsn;
  private int pathMtu = PathMtu.code(1024);
  private int pkey = 0xFFFF;
  private int transportServiceType;
  private int extendedTransportType;
  private int cmResponseTimeout = 20;
  private int maxCmRetries = 15;
  private int retryCount = 7;
  private int rnrRetryCount = 7;
  private CmPath primaryPath = CmPath.NONE;
  private CmPath alternatePath = CmPath.NONE;
  private long localCaGuid;
  private int responderResources;
  private int initiatorDepth;
  private boolean srq;
  private boolean endToEndFlowControl;
  private int vendorId;
  private Bytes privateData = Bytes.EMPTY;

  ReqBuilder(ServiceId serviceId, int localCommId, int localQp, int startingPsn) {
    this.serviceId = serviceId;
    this.localCommId = localCommId;
    this.localQp = localQp;
    this.startingPsn = startingPsn;
  }

  /** Sets the path MTU: 256, 512, 1024 (the default), 2048 or 4096. */
  public ReqBuilder mtuBytes(int mtuBytes) {
    pathMtu = PathMtu.code(mtuBytes);
    return this;
  }

  /** Sets the partition. The default is 0xFFFF. */
  public ReqBuilder pkey(int pkey) {
    this.pkey = pkey;
    return this;
  }

  /** Sets the transport: (0, 0) is RC, (1, 0) UC and (3, 1) XRC. */
  public ReqBuilder transport(int transportServiceType, int extendedTransportType) {
    this.transportServiceType = transportServiceType;
    this.extendedTransportType = extendedTransportType;
    return this;
  }

  /** Sets how long each side may take to answer, and how often a message is repeated. */
  public ReqBuilder cmRetries(int cmResponseTimeout, int maxCmRetries) {
    this.cmResponseTimeout = cmResponseTimeout;
    this.maxCmRetries = maxCmRetries;
    return this;
  }

  /** Sets how often the peer retries after a timeout, and after an RNR NAK. */
  public ReqBuilder retries(int retryCount, int rnrRetryCount) {
    this.retryCount = retryCount;
    this.rnrRetryCount = rnrRetryCount;
    return this;
  }

  /** Sets the path that the connection uses. */
  public ReqBuilder primaryPath(CmPath primaryPath) {
    this.primaryPath = primaryPath;
    return this;
  }

  /** Sets the path that the connection may migrate to. */
  public ReqBuilder alternatePath(CmPath alternatePath) {
    this.alternatePath = alternatePath;
    return this;
  }

  /** Sets the GUID of the sender's adapter. */
  public ReqBuilder localCaGuid(long localCaGuid) {
    this.localCaGuid = localCaGuid;
    return this;
  }

  /** Sets how many READs and atomics the sender serves, and has outstanding, at once. */
  public ReqBuilder reads(int responderResources, int initiatorDepth) {
    this.responderResources = responderResources;
    this.initiatorDepth = initiatorDepth;
    return this;
  }

  /** Says whether the queue pair uses a shared receive queue. */
  public ReqBuilder srq(boolean srq) {
    this.srq = srq;
    return this;
  }

  /** Says whether the sender gives end-to-end credits. */
  public ReqBuilder endToEndFlowControl(boolean endToEndFlowControl) {
    this.endToEndFlowControl = endToEndFlowControl;
    return this;
  }

  /** Sets the vendor for enhanced connection establishment. */
  public ReqBuilder vendorId(int vendorId) {
    this.vendorId = vendorId;
    return this;
  }

  /** Sets the private data. For an IP service, see {@link IpHeader#followedBy}. */
  public ReqBuilder privateData(Bytes privateData) {
    this.privateData = privateData;
    return this;
  }

  /** Creates the message, or throws if a value does not fit its field. */
  public Req build() {
    return new Req(
        localCommId,
        vendorId,
        serviceId,
        localCaGuid,
        /* localQkey= */ 0,
        localQp,
        responderResources,
        /* localEecn= */ 0,
        initiatorDepth,
        /* remoteEecn= */ 0,
        cmResponseTimeout,
        transportServiceType,
        endToEndFlowControl,
        startingPsn,
        cmResponseTimeout,
        retryCount,
        pkey,
        pathMtu,
        /* rdcExists= */ false,
        rnrRetryCount,
        maxCmRetries,
        srq,
        extendedTransportType,
        primaryPath,
        alternatePath,
        /* sapSupported= */ false,
        privateData);
  }
}
