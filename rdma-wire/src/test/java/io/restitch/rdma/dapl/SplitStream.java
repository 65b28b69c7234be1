package io.restitch.rdma.dapl;

import java.util.Random;

/** A stream that comes in chosen pieces, and then ends. */
final class SplitStream implements ScmReader.Source {
  private final byte[] bytes;
  private final Random splits;
  private final int maxPiece;
  private int position;
  private int arrived;

  /** Each piece has from 1 to {@code maxPiece} bytes. With 0, all the bytes come at once. */
  SplitStream(byte[] bytes, long seed, int maxPiece) {
    this.bytes = bytes;
    this.splits = new Random(seed);
    this.maxPiece = maxPiece;
  }

  @Override
  public int read(byte[] into, int offset, int length) {
    if (position == bytes.length) {
      return -1;
    }
    if (position == arrived) {
      int piece = maxPiece == 0 ? bytes.length : 1 + splits.nextInt(maxPiece);
      arrived = Math.min(bytes.length, arrived + piece);
    }
    int count = Math.min(length, available());
    System.arraycopy(bytes, position, into, offset, count);
    position += count;
    return count;
  }

  @Override
  public int available() {
    return arrived - position;
  }
}
