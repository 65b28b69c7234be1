package io.restitch.rdma.rpc;

import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.value.Hex;
import org.jspecify.annotations.Nullable;

/** What is known of a call or a reply apart from its bytes, as a view valid in its handler. */
public sealed class Rpc permits RpcMessage, IncompleteRpc {
  private @Nullable PendingRpc message;
  private long frame;
  private long timeNs;

  Rpc() {}

  final void wrap(PendingRpc message) {
    this.message = message;
    frame = message.frame;
    timeNs = message.timeNs;
  }

  /** Takes note of a READ or WRITE that belongs to the message. */
  final void include(Transfer transfer) {
    if (transfer.frame > frame) {
      frame = transfer.frame;
      timeNs = transfer.timeNs;
    }
  }

  /** Tells a call from a reply. On the backchannel it is the server that calls. */
  public final boolean isCall() {
    return message().isCall;
  }

  /** Returns the XID. */
  public final int xid() {
    return message().xid;
  }

  /** Returns the flow that carried the SEND. */
  public final Flow flow() {
    return message().direction.flow;
  }

  /** Returns the first PSN of the SEND. */
  public final int psn() {
    return message().psn;
  }

  /** Returns the number of the last frame that brought a part of the message. */
  public final long frame() {
    return frame;
  }

  /** Returns the time of that frame. */
  public final long timeNs() {
    return timeNs;
  }

  /** Tells whether the program, version and procedure are known. A reply's are its call's. */
  public final boolean hasProcedure() {
    return message().procedure.known;
  }

  /** Returns the RPC program, or 0 if it is unknown. */
  public final int program() {
    return hasProcedure() ? message().procedure.program : 0;
  }

  /** Returns the program's version, or 0 if it is unknown. */
  public final int version() {
    return hasProcedure() ? message().procedure.version : 0;
  }

  /** Returns the procedure's number, or 0 if it is unknown. */
  public final int procedure() {
    return hasProcedure() ? message().procedure.number : 0;
  }

  /** Returns the name of an NFS procedure, and null for any other. */
  public final @Nullable String procedureName() {
    return Nfs.procedureName(program(), version(), procedure());
  }

  /** Tells whether this is a reply whose own call was seen. */
  public final boolean isPaired() {
    return !isCall() && message().caller != null;
  }

  /** Tells whether this is a reply that was seen no earlier than its call. */
  public final boolean hasLatency() {
    return isPaired() && message().timeNs >= message().callTimeNs;
  }

  /** Returns the time from the end of the call's SEND to the end of the reply's, or else 0. */
  public final long latencyNs() {
    return hasLatency() ? message().timeNs - message().callTimeNs : 0;
  }

  /** Prints what is known, as in {@code reply xid=0x0000002a NFSv3 READ latency=120us}. */
  public StringBuilder appendTo(StringBuilder text) {
    text.append(isCall() ? "call" : message().isError ? "error" : "reply");
    Hex.append(text.append(" xid="), Integer.toUnsignedLong(xid()), 8);
    String name = procedureName();
    if (name != null) {
      text.append(program() == Nfs.PROGRAM ? " NFSv" : " NFSACLv").append(version());
      text.append(' ').append(name);
    } else if (hasProcedure()) {
      text.append(" program=").append(Integer.toUnsignedLong(program()));
      text.append(" version=").append(Integer.toUnsignedLong(version()));
      text.append(" procedure=").append(Integer.toUnsignedLong(procedure()));
    }
    return hasLatency() ? text.append(" latency=").append(latencyNs() / 1000).append("us") : text;
  }

  @Override
  public final String toString() {
    return appendTo(new StringBuilder()).toString();
  }

  private PendingRpc message() {
    if (message == null || message.arrival == 0) {
      throw new IllegalStateException("an RPC is valid only until its handler returns");
    }
    return message;
  }
}
