package io.restitch.examples.rdmadump;

import io.restitch.rdma.transport.FlowCounters;
import org.jspecify.annotations.Nullable;

/** What the summary counts for each flow, with its JSON field and its heading in the table. */
enum Count {
  PACKETS("packets", "packets"),
  MESSAGES("messages", "messages"),
  BYTES("bytes", "bytes"),
  INCOMPLETE("incomplete", "incomplete"),
  GAPS("gaps", "gaps"),
  DUPLICATES("duplicates", "retrans"),
  REORDERED("reordered", "reordered"),
  NAKS("naks", "NAKs"),
  CNPS("cnps", "CNPs"),
  BAD_ICRC("badIcrc", "badICRC"),
  RNR_NAKS("rnrNaks", null),
  ACKS("acks", null),
  ATOMICS("atomics", null),
  CUT("cutPackets", null),
  LATE("late", null),
  RESTARTS("restarts", null),
  UNSUPPORTED("unsupported", null);

  final String field;

  /** Null for a count that has no column. */
  final @Nullable String heading;

  Count(String field, @Nullable String heading) {
    this.field = field;
    this.heading = heading;
  }

  long of(FlowCounters statistics) {
    return switch (this) {
      case PACKETS -> statistics.packets();
      case MESSAGES -> statistics.messages();
      case BYTES -> statistics.bytes();
      // A gap hides at least one message, so zero here means that nothing is known to be lost.
      case INCOMPLETE -> statistics.incomplete() + statistics.gaps();
      case GAPS -> statistics.gaps();
      case DUPLICATES -> statistics.retransmissions();
      case REORDERED -> statistics.reordered();
      case NAKS -> statistics.naks();
      case CNPS -> statistics.cnps();
      case BAD_ICRC -> statistics.badIcrc();
      case RNR_NAKS -> statistics.rnrNaks();
      case ACKS -> statistics.acks();
      case ATOMICS -> statistics.atomics();
      case CUT -> statistics.cutPackets();
      case LATE -> statistics.late();
      case RESTARTS -> statistics.restarts();
      case UNSUPPORTED -> statistics.unsupported();
    };
  }
}
