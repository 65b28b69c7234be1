package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Hex;

/**
 * A reusable view of what follows the common header in a LID-routed subnet management packet.
 *
 * <pre>
 *  24  M_Key (8), reserved (32)
 *  64  data (64)
 * 128  reserved (128)
 * </pre>
 */
public final class LidRoutedSmp extends MadView {
  /** The encoded length. */
  public static final int LENGTH = Mad.LENGTH;

  static final int DATA = 64;
  static final int M_KEY = 24;

  /** Creates a view of nothing. */
  public LidRoutedSmp() {
    super(LENGTH);
  }

  /** Returns the management key. */
  public long mKey() {
    return BigEndian.i64(buffer, offset + M_KEY);
  }

  /** Returns where the attribute's 64 bytes start in the buffer. */
  public long dataOffset() {
    return offset + DATA;
  }

  /** Prints the key, as in {@code mKey=0x0}. */
  @Override
  public StringBuilder appendTo(StringBuilder text) {
    return Hex.append(text.append("mKey="), mKey());
  }
}
