package io.restitch.rdma.transport;

import java.util.Arrays;
import java.util.StringJoiner;

/** The running totals of one flow. */
@SuppressWarnings("EnumOrdinal") // The index never leaves this class.
public sealed class FlowCounters permits TransportCounters {
  /** A flow without trouble has only the first few counts, and no room for the rest. */
  private static final int USUAL = Count.READ_REQUESTS.ordinal() + 1;

  private static final Count[] ALL = Count.values();

  /** What is counted. Each has an accessor below, which tells what it means. */
  enum Count {
    PACKETS("packets"),
    WIRE_BYTES("wireBytes"),
    MESSAGES("messages"),
    BYTES("bytes"),
    ACKS("acks"),
    READ_REQUESTS("readRequests"),
    RETRANSMISSIONS("retransmissions"),
    REORDERED("reordered"),
    LATE("late"),
    INCOMPLETE("incomplete"),
    GAPS("gaps"),
    NAKS("naks"),
    RNR_NAKS("rnrNaks"),
    CNPS("cnps"),
    ATOMICS("atomics"),
    BAD_ICRC("badIcrc"),
    CUT_PACKETS("cutPackets"),
    UNSUPPORTED("unsupported"),
    RESTARTS("restarts");

    private final String label;

    Count(String label) {
      this.label = label;
    }
  }

  private long[] counts = new long[USUAL];

  FlowCounters() {}

  /** Returns how many packets came, whatever became of them. */
  public long packets() {
    return get(Count.PACKETS);
  }

  /** Returns the length of those packets as sent, without link headers. */
  public long wireBytes() {
    return get(Count.WIRE_BYTES);
  }

  /** Returns how many whole messages were delivered. */
  public long messages() {
    return get(Count.MESSAGES);
  }

  /** Returns the length of those messages as sent. */
  public long bytes() {
    return get(Count.BYTES);
  }

  /** Returns how many packets had a PSN that was seen before. */
  public long retransmissions() {
    return get(Count.RETRANSMISSIONS);
  }

  /** Returns how many packets came for the first time after a higher PSN. */
  public long reordered() {
    return get(Count.REORDERED);
  }

  /** Returns how many packets came for a message or gap that had been given up. */
  public long late() {
    return get(Count.LATE);
  }

  /** Returns how many messages were given up. */
  public long incomplete() {
    return get(Count.INCOMPLETE);
  }

  /** Returns how many runs of request PSNs between messages never came. */
  public long gaps() {
    return get(Count.GAPS);
  }

  /** Returns how many ACKs the flow carried, those of atomics included. */
  public long acks() {
    return get(Count.ACKS);
  }

  /** Returns how many NAKs the flow carried, RNR NAKs included. */
  public long naks() {
    return get(Count.NAKS);
  }

  /** Returns how many of the NAKs said that the receiver was not ready. */
  public long rnrNaks() {
    return get(Count.RNR_NAKS);
  }

  /** Returns how many congestion notifications the flow carried. */
  public long cnps() {
    return get(Count.CNPS);
  }

  /** Returns how many READs were asked for, not counting retries. */
  public long readRequests() {
    return get(Count.READ_REQUESTS);
  }

  /** Returns how many atomics and FLUSHes were asked for, not counting retries. */
  public long atomics() {
    return get(Count.ATOMICS);
  }

  /** Returns how many packets were left out for a wrong ICRC. */
  public long badIcrc() {
    return get(Count.BAD_ICRC);
  }

  /** Returns how many packets the capture cut short. */
  public long cutPackets() {
    return get(Count.CUT_PACKETS);
  }

  /** Returns how many packets had an RD or unknown opcode, and so were only counted. */
  public long unsupported() {
    return get(Count.UNSUPPORTED);
  }

  /** Returns how often the queue pair went on as a new connection. */
  public long restarts() {
    return get(Count.RESTARTS);
  }

  /** Prints the packets, and every other count that is not zero. */
  @Override
  public String toString() {
    var out = new StringJoiner(" ");
    for (Count count : ALL) {
      if (count == Count.PACKETS || get(count) != 0) {
        out.add(count.label + "=" + get(count));
      }
    }
    return out.toString();
  }

  void add(Count count, long amount) {
    int index = count.ordinal();
    if (index >= counts.length) {
      counts = Arrays.copyOf(counts, ALL.length);
    }
    counts[index] += amount;
  }

  void add(FlowCounters other) {
    for (int i = 0; i < other.counts.length; i++) {
      add(ALL[i], other.counts[i]);
    }
  }

  private long get(Count count) {
    return count.ordinal() < counts.length ? counts[count.ordinal()] : 0;
  }
}
