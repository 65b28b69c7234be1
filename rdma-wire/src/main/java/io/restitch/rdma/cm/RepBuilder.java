package io.restitch.rdma.cm;

import io.restitch.rdma.value.Bytes;

/** The fields of a {@link Rep} for RC, UC or XRC. Those of RD take the record's constructor. */
public final class RepBuilder {
  private final Req request;
  private final int localCommId;
  private final int localQp;
  private final int startingPsn;
  private int rnrRetryCount = 7;
  private int targetAckDelay;
  private int failoverAccepted;
  private long localCaGuid;
  private int responderResources;
  private int initiatorDepth;
  private boolean srq;
  private boolean endToEndFlowControl;
  private int vendorId;
  private Bytes privateData = Bytes.EMPTY;

  RepBuilder(Req request, int localCommId, int localQp, int startingPsn) {
    this.request = request;
    this.localCommId = localCommId;
    this.localQp = localQp;
    this.startingPsn = startingPsn;
    responderResources = request.initiatorDepth();
    initiatorDepth = request.responderResources();
  }

  /** Sets how often the peer retries after an RNR NAK. The default, 7, is for ever. */
  public RepBuilder rnrRetryCount(int rnrRetryCount) {
    this.rnrRetryCount = rnrRetryCount;
    return this;
  }

  /** Sets how long the sender's adapter may take to acknowledge. */
  public RepBuilder targetAckDelay(int targetAckDelay) {
    this.targetAckDelay = targetAckDelay;
    return this;
  }

  /** Answers for the alternate path: 0 accepted, 1 not supported, 2 rejected. */
  public RepBuilder failoverAccepted(int failoverAccepted) {
    this.failoverAccepted = failoverAccepted;
    return this;
  }

  /** Sets the GUID of the sender's adapter. */
  public RepBuilder localCaGuid(long localCaGuid) {
    this.localCaGuid = localCaGuid;
    return this;
  }

  /** Sets how many READs and atomics the sender serves, and has outstanding, at once. */
  public RepBuilder reads(int responderResources, int initiatorDepth) {
    this.responderResources = responderResources;
    this.initiatorDepth = initiatorDepth;
    return this;
  }

  /** Says whether the queue pair uses a shared receive queue. */
  public RepBuilder srq(boolean srq) {
    this.srq = srq;
    return this;
  }

  /** Says whether the sender gives end-to-end credits. */
  public RepBuilder endToEndFlowControl(boolean endToEndFlowControl) {
    this.endToEndFlowControl = endToEndFlowControl;
    return this;
  }

  /** Sets the vendor for enhanced connection establishment. */
  public RepBuilder vendorId(int vendorId) {
    this.vendorId = vendorId;
    return this;
  }

  /** Sets the private data. */
  public RepBuilder privateData(Bytes privateData) {
    this.privateData = privateData;
    return this;
  }

  /** Creates the message, or throws if a value does not fit its field. */
  public Rep build() {
    return new Rep(
        localCommId,
        request.localCommId(),
        vendorId,
        localCaGuid,
        /* localQkey= */ 0,
        request.isXrc() ? 0 : localQp,
        request.isXrc() ? localQp : 0,
        startingPsn,
        responderResources,
        initiatorDepth,
        targetAckDelay,
        failoverAccepted,
        endToEndFlowControl,
        rnrRetryCount,
        srq,
        privateData);
  }
}
