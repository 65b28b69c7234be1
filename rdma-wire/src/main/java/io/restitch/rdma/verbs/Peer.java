package io.restitch.rdma.verbs;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.value.PathMtu;
import io.restitch.sequencing.Arguments;

/**
 * The far end of a connection and the terms agreed with it, for {@link QueuePair#connect}. Both
 * ends must use the same MTU, and each one's send PSN is the other's receive PSN.
 */
public final class Peer {
  static final int MAX_RETRIES = 7;
  static final int DEFAULT_READS = 16;
  static final int DEFAULT_RNR_TIMER = 12;

  final Address address;
  int mtu;
  int sendPsn;
  int receivePsn;
  int readsOut = DEFAULT_READS;
  int readsIn = DEFAULT_READS;
  int ackTimeout = 14;
  int retries = MAX_RETRIES;
  int rnrTimer = DEFAULT_RNR_TIMER;
  int rnrRetries = MAX_RETRIES;

  private Peer(Address address) {
    this.address = new Address().set(address);
  }

  /** Names the peer by what {@link QueuePair#address} returned at its end. */
  public static Peer at(Address address) {
    return new Peer(address);
  }

  /** Sets the path MTU: 256, 512, 1024, 2048 or 4096. The default is the local port's. */
  public Peer mtu(int bytes) {
    PathMtu.code(bytes);
    mtu = bytes;
    return this;
  }

  /** Sets the first PSN to send and the first to expect. The default is 0 for both. */
  public Peer psns(int send, int receive) {
    sendPsn = Arguments.within("send", send, 0, 0xFFFFFF);
    receivePsn = Arguments.within("receive", receive, 0, 0xFFFFFF);
    return this;
  }

  /**
   * Sets how many READs and atomics may be outstanding to the peer, and from it. The default is 16
   * of each; the device's limit caps both.
   */
  public Peer reads(int out, int in) {
    readsOut = Arguments.within("out", out, 0, 255);
    readsIn = Arguments.within("in", in, 0, 255);
    return this;
  }

  /**
   * Sets the wait for an ACK to {@code 4.096 us * 2^exponent} (0 is for ever), and how often to
   * send again. The defaults are 14, which is 67 ms, and 7.
   */
  public Peer ackTimeout(int exponent, int retries) {
    this.ackTimeout = Arguments.within("exponent", exponent, 0, 31);
    this.retries = Arguments.within("retries", retries, 0, MAX_RETRIES);
    return this;
  }

  /**
   * Sets the wait that our RNR NAKs ask for, in the AETH's code, and how often to send again after
   * the peer's (7 is for ever). The defaults are 12, which is 0.64 ms, and 7.
   */
  public Peer receiverNotReady(int timerCode, int retries) {
    rnrTimer = Arguments.within("timerCode", timerCode, 0, 31);
    rnrRetries = Arguments.within("retries", retries, 0, MAX_RETRIES);
    return this;
  }
}
