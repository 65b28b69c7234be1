package io.restitch.rdma.cm;

/** The fields of a {@link Rep} for RC, UC or XRC. Those of RD take the record's constructor. */
public final class RepBuilder extends HandshakeBuilder<RepBuilder> {
  private final Req request;
  private int rnrRetryCount = 7;
  private int targetAckDelay;
  private int failoverAccepted;

  RepBuilder(Req request, int localCommId, int localQp, int startingPsn) {
    super(localCommId, localQp, startingPsn);
    this.request = request;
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

  @Override
  RepBuilder self() {
    return this;
  }
}
