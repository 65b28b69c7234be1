package io.restitch.reassembly;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.sequencing.SerialSpace;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Messages in order, whose fragments mostly share their First's length, tag and buffer. */
class OrderlyMessagesTest {
  private static final List<MemorySegment> BUFFERS =
      List.of(
          MemorySegment.ofArray(ReassemblyTableFuzz.random(1, 256)),
          MemorySegment.ofArray(ReassemblyTableFuzz.random(2, 256)));

  private record Piece(MemorySegment buffer, long offset, int length, long tag) {
    byte[] bytes() {
      return buffer.asSlice(offset, length).toArray(JAVA_BYTE);
    }
  }

  @Property(seed = "1", tries = 200)
  void eachFragmentReadsBackAsItWasOffered(@ForAll long seed, @ForAll boolean borrows) {
    var random = new SplittableRandom(seed);
    var sent = new ArrayList<Piece>();
    var released = new ArrayList<List<Object>>();
    var builder =
        ReassemblyTable.builder(SerialSpace.BITS_16).onMessage((_, whole) -> check(whole, sent));
    if (borrows) {
      builder.borrowing((buffer, offset, tag) -> released.add(List.of(buffer, offset, tag)));
    }
    var table = builder.build();
    for (int message = 1, first = -20; message <= 20; message++, first += sent.size()) {
      sent.clear();
      released.clear();
      var order = new ArrayList<Integer>();
      for (int i = 0, count = 5 + random.nextInt(4); i < count; i++) {
        sent.add(
            new Piece(
                BUFFERS.get(rarelyOne(random) ^ (message & 1)),
                random.nextInt(200),
                message + rarelyOne(random),
                message + rarelyOne(random)));
        order.add(i);
      }
      Collections.swap(order, 3, 3 + rarelyOne(random));
      for (int i : order) {
        Piece p = sent.get(i);
        var position = Position.of(i == 0, i == sent.size() - 1);
        table.offer(1, first + i, position, p.buffer, p.offset, p.length, p.length, p.tag, 0);
      }
      assertThat(table.counters().messages()).isEqualTo(message);
      assertThat(released)
          .containsExactlyInAnyOrderElementsOf(
              sent.stream()
                  .filter(_ -> borrows)
                  .map(p -> List.<Object>of(p.buffer, p.offset, p.tag))
                  .toList());
    }
  }

  private static void check(Message message, List<Piece> sent) {
    var all = new ByteArrayOutputStream();
    for (int i = 0; i < sent.size(); i++) {
      var read = new Piece(message.buffer(i), message.offset(i), message.length(i), message.tag(i));
      assertThat(read.bytes()).isEqualTo(sent.get(i).bytes());
      assertThat(read.tag).isEqualTo(sent.get(i).tag);
      all.writeBytes(read.bytes());
    }
    assertThat(message.toByteArray()).isEqualTo(all.toByteArray());
  }

  private static int rarelyOne(SplittableRandom random) {
    return random.nextInt(12) == 0 ? 1 : 0;
  }
}
