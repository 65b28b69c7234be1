package io.restitch.rdma.mad;

import io.restitch.rdma.link.Link;
import io.restitch.sequencing.Arguments;
import java.util.concurrent.TimeUnit;

/** The settings of a {@link MadAgent}. The limits on memory follow the JVM's maximum heap. */
public final class MadAgentBuilder {
  /** The LMC of a port that cannot be asked. Requests by LID are then never duplicates. */
  public static final int LMC_UNKNOWN = -1;

  private static final long HEAP = Runtime.getRuntime().maxMemory();

  final Link link;
  final long tidMask;
  MadAgent.RequestHandler requestHandler = (_, _, _) -> {};
  MadAgent.MessageHandler responseHandler = (_, _) -> {};
  MadAgent.MessageHandler sentHandler = (_, _) -> {};
  MadAgent.FailureHandler failureHandler = (_, _, _, _) -> {};
  MadAgent.IncompleteHandler incompleteHandler = (_, _) -> {};
  long timeoutNs = TimeUnit.MILLISECONDS.toNanos(250);
  int retries = 15;
  long transferTimeoutNs = TimeUnit.SECONDS.toNanos(40);
  int window = 64;
  int lmc;
  int maxSends = Math.clamp(HEAP / 32768, 1, 1 << 16);
  long maxSendBytes = Math.min(1 << 29, HEAP / 16);
  TransferLimits limits = TransferLimits.defaults();

  MadAgentBuilder(Link link) {
    Arguments.within("the link's MTU", link.mtu(), Mad.LENGTH, Integer.MAX_VALUE);
    this.link = link;
    tidMask = link instanceof MadLink port ? port.tidMask() : -1;
    lmc(link instanceof MadLink port ? port.lmc() : 0);
  }

  /** Sets who serves requests, and receives every other message that is no response. */
  public MadAgentBuilder onRequest(MadAgent.RequestHandler handler) {
    requestHandler = handler;
    return this;
  }

  /** Sets who receives the one response to each request. */
  public MadAgentBuilder onResponse(MadAgent.MessageHandler handler) {
    responseHandler = handler;
    return this;
  }

  /** Sets who hears that a transfer which awaits no response has been acknowledged in full. */
  public MadAgentBuilder onSent(MadAgent.MessageHandler handler) {
    sentHandler = handler;
    return this;
  }

  /** Sets who hears of requests and outgoing transfers that failed. */
  public MadAgentBuilder onFailure(MadAgent.FailureHandler handler) {
    failureHandler = handler;
    return this;
  }

  /** Sets who hears of incoming transfers that were given up. */
  public MadAgentBuilder onIncomplete(MadAgent.IncompleteHandler handler) {
    incompleteHandler = handler;
    return this;
  }

  /**
   * Sets the wait before each resend: at most an hour, and 250 ms by default. As in Linux it does
   * not back off, and the wait for an ACK is at most 2 s.
   */
  public MadAgentBuilder timeoutNs(long timeoutNs) {
    this.timeoutNs = Arguments.within("timeoutNs", timeoutNs, 1, TimeUnit.HOURS.toNanos(1));
    return this;
  }

  /** Sets how many resends may pass without progress: at most a million, and 15 by default. */
  public MadAgentBuilder retries(int retries) {
    this.retries = Arguments.within("retries", retries, 0, 1_000_000);
    return this;
  }

  /** Sets how long an incoming transfer may take in all. The default is 40 s, as in Linux. */
  public MadAgentBuilder transferTimeoutNs(long timeoutNs) {
    transferTimeoutNs = Arguments.within("transferTimeoutNs", timeoutNs, 1, Long.MAX_VALUE);
    return this;
  }

  /** Sets how many more segments each ACK allows: at most 65,535, and 64 by default. */
  public MadAgentBuilder window(int segments) {
    window = Arguments.within("window", segments, 1, RmppReceiver.MAX_WINDOW);
    return this;
  }

  /**
   * Sets how many path bits the local port has, or {@link #LMC_UNKNOWN}. The default is what a
   * {@link MadLink} says, or else 0.
   */
  public MadAgentBuilder lmc(int lmc) {
    this.lmc = Arguments.within("lmc", lmc, LMC_UNKNOWN, 7);
    return this;
  }

  /**
   * Limits the requests and outgoing transfers under way. The default is one for each 32 KiB of the
   * maximum heap, up to 65,536.
   */
  public MadAgentBuilder maxSends(int sends) {
    maxSends = Arguments.within("maxSends", sends, 1, 1 << 22);
    return this;
  }

  /**
   * Limits the bytes of the messages being sent, and so the length of one, to at most 1 GiB. The
   * default is a sixteenth of the maximum heap, up to 512 MiB.
   */
  public MadAgentBuilder maxSendBytes(long bytes) {
    maxSendBytes = Arguments.within("maxSendBytes", bytes, Mad.LENGTH, 1 << 30);
    return this;
  }

  /**
   * Limits the incoming transfers under way, and to eight times that, those and the finished ones
   * together. The default is one for each 16 KiB of the maximum heap, up to 65,536.
   */
  public MadAgentBuilder maxTransfers(int transfers) {
    limits = new TransferLimits(transfers, limits.maxBytes());
    return this;
  }

  /**
   * Limits the bytes held for incoming transfers, to at most 2 GiB; one transfer may take half. The
   * default is a sixteenth of the maximum heap, up to 512 MiB.
   */
  public MadAgentBuilder maxBytes(long bytes) {
    limits = new TransferLimits(limits.maxTransfers(), bytes);
    return this;
  }

  /** Creates the agent. Later changes to this builder do not reach it. */
  public MadAgent build() {
    return new MadAgent(this);
  }
}
