package io.restitch.reassembly;

import static io.restitch.reassembly.AccountedTable.check;

import io.restitch.reassembly.ReassemblyTable.Policy;
import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Reads bytes as the traffic of a few flows that restart, skip, age and evict each other.
 *
 * <p>Two tables get the same traffic and must say the same. One is always offered a time that is
 * just past, which keeps it off the short way that the other takes for orderly messages.
 */
public final class ReassemblyChurnFuzz {
  private static final int HEADER_BYTES = 4;
  private static final int OPERATION_BYTES = 3;
  private static final int FLOWS = 4;
  private static final long MAX_AGE_NS = 3_000_000_000L;
  private static final List<MemorySegment> BUFFERS =
      List.of(
          MemorySegment.ofArray(ReassemblyTableFuzz.random(1, 1 << 17)),
          MemorySegment.ofArray(ReassemblyTableFuzz.random(2, 1 << 17)));

  private final SerialSpace space;
  private final int maxFlows;
  private final int maxFragments;
  private final int maxBytes;
  private final int fragmentBytes;
  private final int messageFragments;
  private final int orderliness;
  private final AccountedTable quick;
  private final AccountedTable slow;
  private final int[] next = {-9, -9, -9, -9};
  private long nowNs;
  private boolean parted;

  private ReassemblyChurnFuzz(byte[] header) {
    space = new SerialSpace(choose(header[0], 8, 16, 24, 32));
    maxFlows = choose(header[0] >> 2, 2, 4, 100, 100);
    maxFragments = choose(header[0] >> 4, 5, 16, 64, 1000);
    fragmentBytes = choose(header[0] >> 6, 3, 100, 4096, 40_000);
    maxBytes = fragmentBytes * choose(header[1], 4, 16, 64, 1000);
    messageFragments = choose(header[1] >> 2, 2, 3, 5, 24);
    orderliness = choose(header[1] >> 4, 64, 160, 224, 248);
    var builder =
        ReassemblyTable.builder(space)
            .repeatWindow(choose(header[2], 8, 32, 64, 128))
            .policy((header[2] >> 2 & 3) == 3 ? Policy.DISCARD : Policy.WAIT)
            .maxMessageBytes(fragmentBytes * choose(header[2] >> 4, 3, 1000, 1000, 1000))
            .maxFlows(maxFlows)
            .maxFragments(maxFragments)
            .maxBytes(maxBytes)
            .maxAgeNs(MAX_AGE_NS);
    boolean borrows = header[3] % 2 != 0;
    quick = new AccountedTable(space, builder, borrows, header[3] > 64);
    slow = new AccountedTable(space, builder, borrows, header[3] > 64);
  }

  /** Runs the settings in the first four bytes and the operations after them. */
  public static void fuzzerTestOneInput(byte[] input) {
    if (input.length < HEADER_BYTES) {
      return;
    }
    var churn = new ReassemblyChurnFuzz(input);
    for (int at = HEADER_BYTES; at + OPERATION_BYTES <= input.length; at += OPERATION_BYTES) {
      churn.run(input[at] & 0xFF, input[at + 1] & 0xFF, input[at + 2] & 0xFF);
    }
    churn.onBoth(each -> each.call(each.table::close));
    ReassemblyTable closed = churn.quick.table;
    check(closed.flows() + closed.heldFragments() + closed.reservedBytes() == 0, "left at close");
  }

  /** Returns random operations under each kind of setting. */
  public static List<byte[]> seeds() {
    return IntStream.range(0, 32).mapToObj(seed -> ReassemblyTableFuzz.random(seed, 600)).toList();
  }

  private void run(int order, int kind, int detail) {
    int flow = kind % FLOWS;
    int near = next[flow] + detail % 16 - 10;
    switch (order < orderliness ? -1 : kind / FLOWS % 16) {
      case -1 -> offer(flow, next[flow]++, 0, fragmentBytes, 0);
      case 0, 1, 2, 3 -> offer(flow, near, 0, fragmentBytes, 0);
      case 4 -> offer(flow, near, detail, fragmentBytes, 0);
      case 5, 6 -> offer(flow, next[flow]++, 0, fragmentBytes * (detail % 8) / 4, 0);
      case 7 -> offer(flow, next[flow]++, 0, fragmentBytes / 2, detail % 3);
      case 8 -> offer(flow, next[flow] + 5 * (detail - 128), 0, fragmentBytes, 0);
      case 9, 10 -> next[flow] += detail % 9 - 5;
      case 11 -> next[flow] += detail % 2 == 0 ? 150 : -150;
      case 12, 13 -> {
        int count = 1 + detail / 32;
        onBoth(t -> t.call(() -> t.events.add(t.table.skip(flow, near, count, nowNs))));
      }
      case 14 -> nowNs += MAX_AGE_NS * detail / 200;
      default -> onBoth(t -> t.call(() -> t.events.add(t.table.reset(flow))));
    }
  }

  private void offer(int flow, int number, int shift, int length, int cutBytes) {
    int index = Math.floorMod(number + shift, messageFragments + 1);
    var position =
        index == messageFragments
            ? Position.ONLY
            : Position.of(index == 0, index == messageFragments - 1);
    var offer =
        new AccountedTable.Offer(
            flow,
            space.wrap(number),
            position,
            BUFFERS.get(number % 7 == 0 ? 1 : 0),
            (number + 256 * flow) & 1023,
            length,
            length + cutBytes);
    onBoth(each -> each.call(() -> each.events.add(each.table.expire(nowNs))));
    quick.offer(offer, nowNs);
    slow.offer(offer, nowNs - 1);
    onBoth(each -> each.events.add(each.table.describe(flow)));
  }

  private void onBoth(Consumer<AccountedTable> step) {
    for (AccountedTable each : List.of(quick, slow)) {
      step.accept(each);
      each.checkTotals();
      check(each.table.flows() <= maxFlows, "too many flows");
      check(each.table.heldFragments() <= maxFragments, "too many fragments");
      check(each.table.heldBytes() <= maxBytes, "too many bytes");
    }
    // The halves of a split are equally stale, so a limit may take either one first.
    if (!parted && !sorted(quick.events).equals(sorted(slow.events))) {
      parted = metALimit(quick) && metALimit(slow);
      check(parted, quick.events + " the short way, but else " + slow.events);
    }
    quick.events.clear();
    slow.events.clear();
  }

  private static List<String> sorted(List<Object> events) {
    return events.stream().map(Object::toString).sorted().toList();
  }

  private static boolean metALimit(AccountedTable table) {
    String events = table.events.toString();
    return events.contains("BYTE_LIMIT") || events.contains("FRAGMENT_LIMIT");
  }

  private static int choose(int bits, int... four) {
    return four[bits & 3];
  }
}
