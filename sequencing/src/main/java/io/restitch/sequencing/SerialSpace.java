package io.restitch.sequencing;

/**
 * Wrap-safe arithmetic on sequence numbers of a fixed width, after RFC 1982.
 *
 * <p>Bits of an argument above the width are ignored. Numbers exactly half the space apart have no
 * order in the RFC; here each is before the other, as in InfiniBand and UCX. A 32-bit number is an
 * {@code int} read as unsigned.
 *
 * @param bits the width, from 1 to 32
 */
public record SerialSpace(int bits) {
  /** The space of UCX packet sequence numbers. */
  public static final SerialSpace BITS_16 = new SerialSpace(16);

  /** The space of InfiniBand packet sequence numbers. */
  public static final SerialSpace BITS_24 = new SerialSpace(24);

  /** The space of TCP sequence numbers and RMPP segment numbers. */
  public static final SerialSpace BITS_32 = new SerialSpace(32);

  /** Checks the width. */
  public SerialSpace {
    Arguments.within("bits", bits, 1, Integer.SIZE);
  }

  /** Returns how far ahead a number can be and still count as ahead: half the space, less one. */
  public int maxDistance() {
    return (1 << (bits - 1)) - 1;
  }

  /** Returns the sequence number that an unwrapped count stands for. */
  public int wrap(long unwrapped) {
    return (int) unwrapped & (-1 >>> -bits);
  }

  /** Returns the number {@code steps} after {@code sequence}, or before it if negative. */
  public int add(int sequence, long steps) {
    return wrap(sequence + steps);
  }

  /** Returns the steps from one number to another, negative if {@code to} is the earlier. */
  public int distance(int from, int to) {
    // Java takes shift counts modulo 32, so -bits is the number of unused bits.
    return ((to - from) << -bits) >> -bits;
  }

  /** Tells whether {@code sequence} comes before {@code other}. */
  public boolean isBefore(int sequence, int other) {
    return distance(other, sequence) < 0;
  }

  /** Tells whether {@code sequence} comes after {@code other}. */
  public boolean isAfter(int sequence, int other) {
    return distance(other, sequence) > 0;
  }

  /** Returns the 64-bit count nearest to {@code near} that wraps to {@code sequence}. */
  public long unwrap(int sequence, long near) {
    return near + distance((int) near, sequence);
  }

  /** Prints {@code count} numbers starting at {@code first}, as {@code 43..47} or {@code 50}. */
  public String format(int first, long count) {
    String start = Integer.toUnsignedString(wrap(first));
    return count == 1 ? start : start + ".." + Integer.toUnsignedString(add(first, count - 1));
  }
}
