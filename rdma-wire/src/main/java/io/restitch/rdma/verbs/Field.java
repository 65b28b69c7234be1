package io.restitch.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/**
 * A member of a C struct, read and written through the struct's address.
 *
 * <p>Pointers are plain {@code long}s, so following one makes no garbage. Nothing here is checked:
 * callers ask a {@link Lifetime} first. A constant field compiles to one load or store.
 */
sealed interface Field {
  /** The whole address space. */
  @SuppressWarnings("restricted") // The package documents that it needs native access.
  MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  /** What a pointer to a pointer points at. */
  I64 POINTEE = new I64(0);

  int offset();

  /** A nested struct or an array. */
  record Bytes(int offset, int size) implements Field {
    long at(long struct) {
      return struct + offset;
    }
  }

  record U8(int offset) implements Field {
    int get(long struct) {
      return MEMORY.get(JAVA_BYTE, struct + offset) & 0xFF;
    }

    void set(long struct, int value) {
      MEMORY.set(JAVA_BYTE, struct + offset, (byte) value);
    }
  }

  record U16(int offset) implements Field {
    int get(long struct) {
      return MEMORY.get(JAVA_SHORT_UNALIGNED, struct + offset) & 0xFFFF;
    }

    void set(long struct, int value) {
      MEMORY.set(JAVA_SHORT_UNALIGNED, struct + offset, (short) value);
    }
  }

  record I32(int offset) implements Field {
    int get(long struct) {
      return MEMORY.get(JAVA_INT_UNALIGNED, struct + offset);
    }

    void set(long struct, int value) {
      MEMORY.set(JAVA_INT_UNALIGNED, struct + offset, value);
    }
  }

  /** A 64-bit integer or a pointer. */
  record I64(int offset) implements Field {
    long get(long struct) {
      return MEMORY.get(JAVA_LONG_UNALIGNED, struct + offset);
    }

    void set(long struct, long value) {
      MEMORY.set(JAVA_LONG_UNALIGNED, struct + offset, value);
    }
  }

  record Be16(int offset) implements Field {
    int get(long struct) {
      return BigEndian.u16(MEMORY, struct + offset);
    }

    void set(long struct, int value) {
      BigEndian.put16(MEMORY, struct + offset, value);
    }
  }

  record Be32(int offset) implements Field {
    int get(long struct) {
      return BigEndian.i32(MEMORY, struct + offset);
    }

    void set(long struct, int value) {
      BigEndian.put32(MEMORY, struct + offset, value);
    }
  }

  record Be64(int offset) implements Field {
    long get(long struct) {
      return BigEndian.i64(MEMORY, struct + offset);
    }

    void set(long struct, long value) {
      BigEndian.put64(MEMORY, struct + offset, value);
    }
  }
}
