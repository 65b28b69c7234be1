package io.restitch.rdma.rpc;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import org.agrona.collections.IntArrayList;

/**
 * An RPC message from its XID on, with its chunks put back, as a view valid in its handler.
 *
 * <p>Two things keep it from being {@linkplain #isWhole() whole}. A snap length may have
 * {@linkplain #isCut() cut} it, and then only the bytes before the cut are here. Or no {@link
 * Binding} could place a reply's write chunks, and then they are {@linkplain #looseChunks() loose}:
 * the message lacks their bytes, which are given apart.
 */
public final class RpcMessage extends Rpc {
  private final RpcHeader header;
  private final IntArrayList loose = new IntArrayList();
  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;
  private int length;
  private int wireLength;
  private boolean cut;

  RpcMessage(RpcHeader header) {
    this.header = header;
  }

  void wrapBytes(MemorySegment buffer, long offset, int length, int wireLength, boolean cut) {
    this.buffer = buffer;
    this.offset = offset;
    this.length = length;
    this.wireLength = wireLength;
    this.cut = cut;
    loose.clear();
  }

  void addLooseChunk(int offset, int length, boolean cut) {
    loose.addInt(offset);
    loose.addInt(length);
    this.cut |= cut;
  }

  /** Returns the transport header that the message came with. */
  public RpcHeader header() {
    return header;
  }

  /** Returns the buffer that holds the message and any loose chunks. */
  public MemorySegment buffer() {
    return buffer;
  }

  /** Returns where the XID is in the buffer. */
  public long offset() {
    return offset;
  }

  /** Returns how many of the message's bytes are here, without any loose chunks. */
  public int length() {
    return length;
  }

  /** Returns the length of the whole message, with every chunk and its padding. */
  public int wireLength() {
    return wireLength;
  }

  /** Tells whether every byte is here and in its place. */
  public boolean isWhole() {
    return length == wireLength;
  }

  /** Tells whether a snap length left out bytes of the message or of a loose chunk. */
  public boolean isCut() {
    return cut;
  }

  /** Returns 0, or if the write chunks could not be placed, how many the reply has. */
  public int looseChunks() {
    return loose.size() / 2;
  }

  /** Returns where a loose chunk starts in the buffer. */
  public long looseChunkOffset(int chunk) {
    return loose.getInt(2 * Objects.checkIndex(chunk, looseChunks()));
  }

  /** Returns how many bytes of a loose chunk are here. It has no padding. */
  public int looseChunkLength(int chunk) {
    return loose.getInt(2 * Objects.checkIndex(chunk, looseChunks()) + 1);
  }

  /** Returns a copy of the {@link #length()} bytes that outlives the handler. */
  public byte[] toByteArray() {
    return buffer.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE);
  }

  @Override
  public StringBuilder appendTo(StringBuilder text) {
    super.appendTo(text).append(' ').append(wireLength).append(" bytes");
    return text.append(cut ? ", cut" : "").append(looseChunks() > 0 ? ", chunks apart" : "");
  }
}
