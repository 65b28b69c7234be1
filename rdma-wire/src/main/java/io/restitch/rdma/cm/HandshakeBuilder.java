package io.restitch.rdma.cm;

import io.restitch.rdma.value.Bytes;

/**
 * The fields that a {@link Req} and a {@link Rep} both have.
 *
 * @param <B> the builder itself
 */
public abstract sealed class HandshakeBuilder<B extends HandshakeBuilder<B>>
    permits ReqBuilder, RepBuilder {
  final int localCommId;
  final int localQp;
  final int startingPsn;
  long localCaGuid;
  int responderResources;
  int initiatorDepth;
  boolean srq;
  boolean endToEndFlowControl;
  int vendorId;
  Bytes privateData = Bytes.EMPTY;

  HandshakeBuilder(int localCommId, int localQp, int startingPsn) {
    this.localCommId = localCommId;
    this.localQp = localQp;
    this.startingPsn = startingPsn;
  }

  /** Sets the GUID of the sender's adapter. */
  public B localCaGuid(long localCaGuid) {
    this.localCaGuid = localCaGuid;
    return self();
  }

  /** Sets how many READs and atomics the sender serves, and has outstanding, at once. */
  public B reads(int responderResources, int initiatorDepth) {
    this.responderResources = responderResources;
    this.initiatorDepth = initiatorDepth;
    return self();
  }

  /** Says whether the queue pair uses a shared receive queue. */
  public B srq(boolean srq) {
    this.srq = srq;
    return self();
  }

  /** Says whether the sender gives end-to-end credits. */
  public B endToEndFlowControl(boolean endToEndFlowControl) {
    this.endToEndFlowControl = endToEndFlowControl;
    return self();
  }

  /** Sets the vendor for enhanced connection establishment. */
  public B vendorId(int vendorId) {
    this.vendorId = vendorId;
    return self();
  }

  /** Sets the private data. For a request to an IP service, see {@link IpHeader#followedBy}. */
  public B privateData(Bytes privateData) {
    this.privateData = privateData;
    return self();
  }

  abstract B self();
}
