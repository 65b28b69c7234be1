package io.restitch.rdma.verbs;

import static io.restitch.rdma.verbs.Library.VERBS;
import static io.restitch.rdma.verbs.VerbsAbi.IBV_QPS_ERR;
import static io.restitch.rdma.verbs.VerbsAbi.IBV_QPS_INIT;
import static io.restitch.rdma.verbs.VerbsAbi.IBV_QPS_RTR;
import static io.restitch.rdma.verbs.VerbsAbi.IBV_QPS_RTS;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.value.PathMtu;
import io.restitch.rdma.verbs.VerbsAbi.IbvQp;
import io.restitch.rdma.verbs.VerbsAbi.IbvQpAttr;
import io.restitch.rdma.verbs.VerbsAbi.IbvQpInitAttr;
import java.lang.foreign.Arena;
import java.util.function.LongToIntFunction;

/**
 * A send queue and a receive queue. An RC or UC pair is joined to its peer by {@link #connect}, or
 * by a {@link Connection}.
 */
public final class QueuePair implements AutoCloseable {
  /** The transport services. */
  public enum Type {
    /** Reliable connection: every operation. */
    RC(VerbsAbi.IBV_QPT_RC),
    /** Unreliable connection: SEND and WRITE. */
    UC(VerbsAbi.IBV_QPT_UC),
    /** Unreliable datagram: SENDs of one packet, to anyone. */
    UD(VerbsAbi.IBV_QPT_UD);

    private final int code;

    Type(int code) {
      this.code = code;
    }
  }

  final ProtectionDomain domain;
  final Lifetime lifetime;
  final long pointer;
  final GidEntry gid;
  private final Type type;
  private final Port port;
  private final int number;
  private final int qkey;
  private final SendQueue sends;
  private final ReceiveQueue receives;
  private int state;

  QueuePair(QueuePairBuilder settings, Port port, GidEntry gid) {
    this.domain = settings.domain;
    this.type = settings.type;
    this.port = port;
    this.gid = gid;
    qkey = type == Type.UD ? settings.qkey : 0;
    CompletionQueue sent = settings.sendCompletions;
    CompletionQueue received = settings.receiveCompletions;
    int inlineBytes;
    try (Arena arena = Arena.ofConfined()) {
      long init = Libc.struct(arena, IbvQpInitAttr.SIZEOF);
      IbvQpInitAttr.QP_TYPE.set(init, type.code);
      IbvQpInitAttr.SEND_CQ.set(init, sent.pointer);
      IbvQpInitAttr.RECV_CQ.set(init, received.pointer);
      IbvQpInitAttr.CAP__MAX_SEND_WR.set(init, settings.sendDepth);
      IbvQpInitAttr.CAP__MAX_RECV_WR.set(init, settings.receiveDepth);
      IbvQpInitAttr.CAP__MAX_SEND_SGE.set(init, settings.maxSegments);
      IbvQpInitAttr.CAP__MAX_RECV_SGE.set(init, settings.maxSegments);
      IbvQpInitAttr.CAP__MAX_INLINE_DATA.set(init, settings.inlineBytes);
      pointer = VERBS.create("ibv_create_qp", domain.pointer, init);
      inlineBytes = IbvQpInitAttr.CAP__MAX_INLINE_DATA.get(init);
    }
    number = IbvQp.QP_NUM.get(pointer);
    lifetime =
        new Lifetime(
            type + " queue pair " + number, domain.lifetime, sent.lifetime, received.lifetime);
    try {
      sends = new SendQueue(this, sent, settings.sendDepth, settings.maxSegments, inlineBytes);
      receives = new ReceiveQueue(this, received, settings.receiveDepth, settings.maxSegments);
      start();
    } catch (RuntimeException | OutOfMemoryError e) {
      lifetime.close(() -> VERBS.call("ibv_destroy_qp", pointer));
      throw e;
    }
    sends.ring.attach();
    receives.ring.attach();
    domain.queuePairs.add(this);
  }

  /** Returns the transport service. */
  public Type type() {
    return type;
  }

  /** Returns the queue pair number. */
  public int number() {
    return number;
  }

  /** Returns the port, as it was when the queue pair was made. */
  public Port port() {
    return port;
  }

  /** Returns a new copy of the address that peers reach this queue pair at. */
  public Address address() {
    return port.address(gid, number, qkey);
  }

  /** Returns the send queue. */
  public SendQueue sends() {
    return sends;
  }

  /** Returns the receive queue. */
  public ReceiveQueue receives() {
    return receives;
  }

  /** Joins an RC or UC queue pair to a peer whose address came by other means. It can then send. */
  public void connect(Peer peer) {
    checkConnectable();
    int mtu = peer.mtu == 0 ? port.mtu() : peer.mtu;
    if (mtu > port.mtu()) {
      throw new IllegalArgumentException("mtu " + mtu + " is above the port's " + port.mtu());
    }
    int maxReads = domain.device.attributes().maxReads();
    moveTo(
        IBV_QPS_RTR,
        attr -> {
          AddressHandle.describe(IbvQpAttr.AH_ATTR.at(attr), port, gid.index(), peer.address);
          IbvQpAttr.PATH_MTU.set(attr, PathMtu.code(mtu));
          IbvQpAttr.DEST_QP_NUM.set(attr, peer.address.qp());
          IbvQpAttr.RQ_PSN.set(attr, peer.receivePsn);
          IbvQpAttr.MAX_DEST_RD_ATOMIC.set(attr, Math.min(peer.readsIn, maxReads));
          IbvQpAttr.MIN_RNR_TIMER.set(attr, peer.rnrTimer);
          return VerbsAbi.IBV_QP_AV
              | VerbsAbi.IBV_QP_PATH_MTU
              | VerbsAbi.IBV_QP_DEST_QPN
              | VerbsAbi.IBV_QP_RQ_PSN
              | ifReliable(VerbsAbi.IBV_QP_MAX_DEST_RD_ATOMIC | VerbsAbi.IBV_QP_MIN_RNR_TIMER);
        });
    moveTo(
        IBV_QPS_RTS,
        attr -> {
          IbvQpAttr.SQ_PSN.set(attr, peer.sendPsn);
          IbvQpAttr.TIMEOUT.set(attr, peer.ackTimeout);
          IbvQpAttr.RETRY_CNT.set(attr, peer.retries);
          IbvQpAttr.RNR_RETRY.set(attr, peer.rnrRetries);
          IbvQpAttr.MAX_RD_ATOMIC.set(attr, Math.min(peer.readsOut, maxReads));
          return VerbsAbi.IBV_QP_SQ_PSN
              | ifReliable(VerbsAbi.IBV_QP_TIMEOUT | VerbsAbi.IBV_QP_RETRY_CNT)
              | ifReliable(VerbsAbi.IBV_QP_RNR_RETRY | VerbsAbi.IBV_QP_MAX_QP_RD_ATOMIC);
        });
  }

  /**
   * Stops the queue pair for good. Its unfinished work completes with {@link
   * CompletionStatus#WR_FLUSH_ERR}.
   */
  public void flush() {
    moveTo(IBV_QPS_ERR, attr -> 0);
  }

  /**
   * Closes the queue pair, after which its work holds no region. Unfinished work ends without a
   * completion: {@link #flush} and poll first to hear of it. Repeats do nothing.
   */
  @Override
  public void close() {
    lifetime.close(
        () -> {
          VERBS.run("ibv_destroy_qp", pointer);
          sends.ring.detach();
          receives.ring.detach();
          domain.queuePairs.remove(this);
        });
  }

  @Override
  public String toString() {
    return lifetime.toString();
  }

  /** Takes a new queue pair as far as it can go without a peer. */
  private void start() {
    moveTo(
        IBV_QPS_INIT,
        attr -> {
          IbvQpAttr.PORT_NUM.set(attr, port.number());
          IbvQpAttr.QKEY.set(attr, qkey);
          // Each region has the last word on what a peer may do.
          int atomic = domain.device.attributes().atomics() ? VerbsAbi.IBV_ACCESS_REMOTE_ATOMIC : 0;
          IbvQpAttr.QP_ACCESS_FLAGS.set(
              attr,
              VerbsAbi.IBV_ACCESS_REMOTE_WRITE
                  | ifReliable(VerbsAbi.IBV_ACCESS_REMOTE_READ | atomic));
          return VerbsAbi.IBV_QP_PKEY_INDEX
              | VerbsAbi.IBV_QP_PORT
              | (type == Type.UD ? VerbsAbi.IBV_QP_QKEY : VerbsAbi.IBV_QP_ACCESS_FLAGS);
        });
    if (type == Type.UD) {
      moveTo(IBV_QPS_RTR, attr -> 0);
      moveTo(IBV_QPS_RTS, attr -> VerbsAbi.IBV_QP_SQ_PSN);
    }
  }

  /** Changes state. {@code fill} sets a zeroed {@code struct ibv_qp_attr}, and returns its mask. */
  void moveTo(int newState, LongToIntFunction fill) {
    lifetime.check();
    try (Arena arena = Arena.ofConfined()) {
      long attr = Libc.struct(arena, IbvQpAttr.SIZEOF);
      IbvQpAttr.QP_STATE.set(attr, newState);
      VERBS.run("ibv_modify_qp", pointer, attr, fill.applyAsInt(attr) | VerbsAbi.IBV_QP_STATE);
    }
    state = newState;
  }

  void checkConnectable() {
    lifetime.check();
    if (state != IBV_QPS_INIT) {
      throw new IllegalStateException("only a new RC or UC queue pair can connect, not " + this);
    }
  }

  boolean canSend() {
    return state >= IBV_QPS_RTS;
  }

  boolean usesRegion(int lkey) {
    return sends.ring.usesRegion(lkey) || receives.ring.usesRegion(lkey);
  }

  private int ifReliable(int flags) {
    return type == Type.RC ? flags : 0;
  }
}
