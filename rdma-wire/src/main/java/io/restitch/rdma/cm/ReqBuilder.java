package io.restitch.rdma.cm;

import io.restitch.rdma.value.PathMtu;

/** The fields of a {@link Req} for RC, UC or XRC. Those of RD take the record's constructor. */
public final class ReqBuilder extends HandshakeBuilder<ReqBuilder> {
  private final ServiceId serviceId;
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

  ReqBuilder(ServiceId serviceId, int localCommId, int localQp, int startingPsn) {
    super(localCommId, localQp, startingPsn);
    this.serviceId = serviceId;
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

  @Override
  ReqBuilder self() {
    return this;
  }
}
