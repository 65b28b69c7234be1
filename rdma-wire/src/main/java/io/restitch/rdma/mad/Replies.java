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
    copyHeaders(answered, offset);
    writer.answer(packet, RmppHeader.ACK, 0, segment, windowLast);
    send(to);
  }

  /** Sends a STOP or an ABORT, whichever goes with the status. */
  void refuse(Address to, MemorySegment answered, long offset, int status) {
    int type = status == RmppStatus.RESOURCES_EXHAUSTED ? RmppHeader.STOP : RmppHeader.ABORT;
    copyHeaders(answered, offset);
    writer.answer(packet, type, status, 0, 0);
    send(to);
  }

  private void copyHeaders(MemorySegment answered, long offset) {
    int length = MgmtClass.dataOffset(BigEndian.u8(answered, offset + MadHeader.MGMT_CLASS));
    int method = BigEndian.u8(answered, offset + MadHeader.METHOD);
    MemorySegment.copy(answered, offset, packet, 0, length);
    Fields.zero(packet, length, Transfer.MAX_HEADER_BYTES - length); // the rest is never written
    BigEndian.put8(packet, MadHeader.METHOD, method ^ MadMethod.RESPONSE);
  }

  private void send(Address to) {
    if (!link.send(to, packet, 0, Mad.LENGTH)) {
      counters.unsentReplies++; // as good as lost: the peer's next resend draws it again
    }
  }
}
