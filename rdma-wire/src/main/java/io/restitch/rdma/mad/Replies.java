package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import java.lang.foreign.MemorySegment;

/** Sends ACKs, STOPs and ABORTs. Each repeats the headers of the MAD it answers, with R flipped. */
final class Replies {
  private final Link link;
  private final AgentCounters counters;
  private final MemorySegment packet = MemorySegment.ofArray(new byte[Mad.LENGTH]);
  private final RmppHeaderWriter writer = new RmppHeaderWriter();

  Replies(Link link, AgentCounters counters) {
    this.link = link;
    this.counters = counters;
  }

  void ack(Address to, MemorySegment answered, long offset, int segment, int windowLast) {
    start(answered, offset, RmppHeader.ACK).segmentNumber(segment).newWindowLast(windowLast);
    send(to);
  }

  /** Sends a STOP or an ABORT, whichever goes with the status. */
  void refuse(Address to, MemorySegment answered, long offset, int status) {
    int type = status == RmppStatus.RESOURCES_EXHAUSTED ? RmppHeader.STOP : RmppHeader.ABORT;
    start(answered, offset, type).status(status);
    send(to);
  }

  private RmppHeaderWriter start(MemorySegment answered, long offset, int type) {
    int headerBytes = MgmtClass.dataOffset(BigEndian.u8(answered, offset + MadHeader.MGMT_CLASS));
    Fields.zero(packet, 0, Mad.LENGTH);
    MemorySegment.copy(answered, offset, packet, 0, headerBytes);
    BigEndian.put8(
        packet, MadHeader.METHOD, BigEndian.u8(packet, MadHeader.METHOD) ^ MadMethod.RESPONSE);
    int responseTime = RmppHeader.responseTime(packet, 0);
    return writer.wrap(packet, 0).activate(type).responseTime(responseTime);
  }

  private void send(Address to) {
    if (!link.send(to, packet, 0, Mad.LENGTH)) {
      counters.unsentReplies++; // as good as lost: the peer's next resend draws it again
    }
  }
}
