package io.restitch.rdma.verbs;

import io.restitch.sequencing.Arguments;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The settings of a new queue pair. */
public final class QueuePairBuilder {
  /** The Q_Key of a UD queue pair or link that is given none. */
  public static final int DEFAULT_QKEY = 0x11111111;

  final ProtectionDomain domain;
  final QueuePair.Type type;
  final CompletionQueue sendCompletions;
  CompletionQueue receiveCompletions;
  int sendDepth = 64;
  int receiveDepth = 64;
  int maxSegments = 1;
  int inlineBytes;
  int qkey = DEFAULT_QKEY;
  private @Nullable Port port;
  private int gidIndex = -1;

  QueuePairBuilder(ProtectionDomain domain, QueuePair.Type type, CompletionQueue completions) {
    this.domain = domain;
    this.type = Objects.requireNonNull(type);
    this.sendCompletions = Objects.requireNonNull(completions);
    this.receiveCompletions = completions;
  }

  /** Sends the completions of receives to a queue of their own. */
  public QueuePairBuilder receiveCompletions(CompletionQueue completions) {
    receiveCompletions = Objects.requireNonNull(completions);
    return this;
  }

  /** Sets how many sends, and how many receives, may be unfinished. The default is 64 of each. */
  public QueuePairBuilder depth(int sends, int receives) {
    int max = domain.device.attributes().maxDepth();
    sendDepth = Arguments.within("sends", sends, 1, max);
    receiveDepth = Arguments.within("receives", receives, 1, max);
    return this;
  }

  /** Sets how many ranges one work request may have. The default is 1. */
  public QueuePairBuilder maxSegments(int count) {
    int max = domain.device.attributes().maxSegments();
    maxSegments = Arguments.within("maxSegments", count, 1, max);
    return this;
  }

  /**
   * Asks for room for payloads of this size inside a work request. Every SEND and WRITE that fits
   * the room that the device grants goes inline.
   */
  public QueuePairBuilder inlineBytes(int bytes) {
    inlineBytes = Arguments.within("inlineBytes", bytes, 0, 4096);
    return this;
  }

  /** Sets the port. The default is the first active one. */
  public QueuePairBuilder port(int number) {
    port = domain.device.port(number);
    return this;
  }

  /** Sets the GID that packets come from. The default is {@link Port#preferredGid}. */
  public QueuePairBuilder gidIndex(int index) {
    gidIndex = Arguments.within("gidIndex", index, 0, 0xFF);
    return this;
  }

  /** Sets the Q_Key that a UD queue pair accepts. */
  public QueuePairBuilder qkey(int qkey) {
    this.qkey = qkey;
    return this;
  }

  /** Creates the queue pair. It takes receives at once; a UD one can also send at once. */
  public QueuePair build() {
    domain.lifetime.check();
    boolean shared = sendCompletions == receiveCompletions;
    sendCompletions.checkRoom(domain.device, shared ? sendDepth + receiveDepth : sendDepth);
    receiveCompletions.checkRoom(domain.device, receiveDepth);
    Port chosen = port != null ? port : domain.device.activePort();
    return new QueuePair(this, chosen, gidIndex < 0 ? chosen.preferredGid() : chosen.gid(gidIndex));
  }
}
