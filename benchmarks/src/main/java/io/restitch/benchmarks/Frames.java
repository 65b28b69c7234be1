package io.restitch.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.aeron.FragmentAssembler;
import io.aeron.logbuffer.Header;
import io.aeron.protocol.DataHeaderFlyweight;
import io.restitch.reassembly.Message;
import io.restitch.reassembly.Position;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.SplittableRandom;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * One message as 16 fragments in native memory, framed as in an Aeron term so that every
 * reassembler reads the same bytes. Its handlers all do the same work: read both ends and count.
 */
final class Frames {
  static final int FRAGMENTS = 16;

  final int bytes;
  final MemorySegment memory;

  private final UnsafeBuffer term;
  private final Header header = new Header(0, 30);
  private final long expected;
  private long messages;
  private long wrong;

  Frames(int bytes) {
    this.bytes = bytes;
    var random = new byte[offset(FRAGMENTS)];
    new SplittableRandom(1).nextBytes(random);
    memory = Arena.global().allocate(random.length, 4096).copyFrom(MemorySegment.ofArray(random));
    term = new UnsafeBuffer(memory.asByteBuffer());
    header.buffer(term);
    var writer = new DataHeaderFlyweight();
    for (int i = 0; i < FRAGMENTS; i++) {
      writer.wrap(term, frameOffset(i), DataHeaderFlyweight.HEADER_LENGTH);
      writer.termOffset(frameOffset(i)).termId(0).sessionId(0);
      writer.frameLength(DataHeaderFlyweight.HEADER_LENGTH + bytes);
      writer.flags(
          i == 0
              ? DataHeaderFlyweight.BEGIN_FLAG
              : i == FRAGMENTS - 1 ? DataHeaderFlyweight.END_FLAG : 0);
    }
    expected =
        word(memory, offset(0))
            + word(memory, offset(FRAGMENTS - 1) + bytes - Long.BYTES)
            + (long) FRAGMENTS * bytes;
  }

  static Position position(int fragment) {
    return Position.of(fragment == 0, fragment == FRAGMENTS - 1);
  }

  /** Returns where a fragment's payload starts. */
  int offset(int fragment) {
    return frameOffset(fragment) + DataHeaderFlyweight.HEADER_LENGTH;
  }

  MemorySegment copyOnHeap() {
    return MemorySegment.ofArray(memory.toArray(JAVA_BYTE));
  }

  FragmentAssembler newAeronAssembler() {
    return new FragmentAssembler((buffer, at, length, _) -> handle(buffer, at, length));
  }

  void offer(FragmentAssembler aeron, int fragment) {
    header.offset(frameOffset(fragment));
    aeron.onFragment(term, offset(fragment), bytes, header);
  }

  void offer(FragmentAssembler aeron, int session, int fragment) {
    int field = frameOffset(fragment) + DataHeaderFlyweight.SESSION_ID_FIELD_OFFSET;
    term.putInt(field, session, ByteOrder.LITTLE_ENDIAN);
    offer(aeron, fragment);
  }

  void handleGathered(Message message) {
    int last = message.fragmentCount() - 1;
    handle(
        word(message.buffer(0), message.offset(0)),
        word(message.buffer(last), message.offset(last) + message.length(last) - Long.BYTES),
        message.length());
  }

  void handle(Message message) {
    handle(message.buffer(), message.offset(), message.length());
  }

  void handle(MemorySegment buffer, long offset, int length) {
    handle(word(buffer, offset), word(buffer, offset + length - Long.BYTES), length);
  }

  void handle(long firstWord, long lastWord, int length) {
    messages++;
    wrong |= (firstWord + lastWord + length) ^ expected;
  }

  private void handle(DirectBuffer buffer, int offset, int length) {
    handle(buffer.getLong(offset), buffer.getLong(offset + length - Long.BYTES), length);
  }

  /** Fails unless just this many messages were handled, and all were right. */
  void check(long sent) {
    if (wrong != 0 || messages != sent || sent == 0) {
      throw new AssertionError(messages + " of " + sent + " messages came, wrong bits " + wrong);
    }
  }

  private int frameOffset(int fragment) {
    return fragment * (DataHeaderFlyweight.HEADER_LENGTH + bytes);
  }

  private static long word(MemorySegment buffer, long offset) {
    return buffer.get(JAVA_LONG_UNALIGNED, offset);
  }
}
