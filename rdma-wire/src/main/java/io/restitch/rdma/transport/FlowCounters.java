package io.restitch.rdma.transport;

/** The running totals of one flow. */
public sealed class FlowCounters permits TransportCounters {
  long packets;
  long wireBytes;
  long messages;
  long bytes;
  long retransmissions;
  long reordered;
  long late;
  long incomplete;
  long gaps;
  long acks;
  long naks;
  long rnrNaks;
  long cnps;
  long readRequests;
  long atomics;
  long badIcrc;
  long cutPackets;
  long unsupported;
  long restarts;

  FlowCounters() {}

  /** Returns how many packets came, whatever became of them. */
  public long packets() {
    return packets;
  }

  /** Returns the length of those packets as sent, without link headers. */
  public long wireBytes() {
    return wireBytes;
  }

  /** Returns how many whole messages were delivered. */
  public long messages() {
    return messages;
  }

  /** Returns the length of those messages as sent. */
  public long bytes() {
    return bytes;
  }

  /** Returns how many packets had a PSN that was seen before. */
  public long retransmissions() {
    return retransmissions;
  }

  /** Returns how many packets came for the first time after a higher PSN. */
  public long reordered() {
    return reordered;
  }

  /** Returns how many packets came for a message or gap that had been given up. */
  public long late() {
    return late;
  }

  /** Returns how many messages were given up. */
  public long incomplete() {
    return incomplete;
  }

  /** Returns how many runs of request PSNs between messages never came. */
  public long gaps() {
    return gaps;
  }

  /** Returns how many ACKs the flow carried, those of atomics included. */
  public long acks() {
    return acks;
  }

  /** Returns how many NAKs the flow carried, RNR NAKs included. */
  public long naks() {
    return naks;
  }

  /** Returns how many of the NAKs said that the receiver was not ready. */
  public long rnrNaks() {
    return rnrNaks;
  }

  /** Returns how many congestion notifications the flow carried. */
  public long cnps() {
    return cnps;
  }

  /** Returns how many READs were asked for, not counting retries. */
  public long readRequests() {
    return readRequests;
  }

  /** Returns how many atomics and FLUSHes were asked for, not counting retries. */
  public long atomics() {
    return atomics;
  }

  /** Returns how many packets were left out for a wrong ICRC. */
  public long badIcrc() {
    return badIcrc;
  }

  /** Returns how many packets the capture cut short. */
  public long cutPackets() {
    return cutPackets;
  }

  /** Returns how many packets had an RD or unknown opcode, and so were only counted. */
  public long unsupported() {
    return unsupported;
  }

  /** Returns how often the queue pair went on as a new connection. */
  public long restarts() {
    return restarts;
  }

  /** Prints the packets, and every other count that is not zero. */
  @Override
  public String toString() {
    var out = new StringBuilder("packets=").append(packets);
    append(out, " wireBytes=", wireBytes);
    append(out, " messages=", messages);
    append(out, " bytes=", bytes);
    append(out, " retransmissions=", retransmissions);
    append(out, " reordered=", reordered);
    append(out, " late=", late);
    append(out, " incomplete=", incomplete);
    append(out, " gaps=", gaps);
    append(out, " acks=", acks);
    append(out, " naks=", naks);
    append(out, " rnrNaks=", rnrNaks);
    append(out, " cnps=", cnps);
    append(out, " readRequests=", readRequests);
    append(out, " atomics=", atomics);
    append(out, " badIcrc=", badIcrc);
    append(out, " cutPackets=", cutPackets);
    append(out, " unsupported=", unsupported);
    append(out, " restarts=", restarts);
    return out.toString();
  }

  void add(FlowCounters other) {
    packets += other.packets;
    wireBytes += other.wireBytes;
    messages += other.messages;
    bytes += other.bytes;
    retransmissions += other.retransmissions;
    reordered += other.reordered;
    late += other.late;
    incomplete += other.incomplete;
    gaps += other.gaps;
    acks += other.acks;
    naks += other.naks;
    rnrNaks += other.rnrNaks;
    cnps += other.cnps;
    readRequests += other.readRequests;
    atomics += other.atomics;
    badIcrc += other.badIcrc;
    cutPackets += other.cutPackets;
    unsupported += other.unsupported;
    restarts += other.restarts;
  }

  private static void append(StringBuilder out, String label, long count) {
    if (count != 0) {
      out.append(label).append(count);
    }
  }
}
