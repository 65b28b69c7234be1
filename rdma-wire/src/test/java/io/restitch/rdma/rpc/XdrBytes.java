package io.restitch.rdma.rpc;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Builds an RPC message, and remembers which of its opaques are to travel in chunks. */
final class XdrBytes {
  /** The data of an opaque, and where it starts in the message. */
  @SuppressWarnings("ArrayRecordComponent") // never compared as a whole
  record Chunk(int position, byte[] data) {}

  final int xid;
  final List<Chunk> chunks = new ArrayList<>();
  private final ByteArrayOutputStream whole = new ByteArrayOutputStream();
  private final ByteArrayOutputStream reduced = new ByteArrayOutputStream();

  private XdrBytes(int xid) {
    this.xid = xid;
    words(xid);
  }

  static XdrBytes call(int xid, int program, int version, int procedure) {
    return new XdrBytes(xid).words(0, 2, program, version, procedure, 0, 0, 0, 0);
  }

  static XdrBytes nfs3Call(int xid, int procedure) {
    return call(xid, Nfs.PROGRAM, 3, procedure);
  }

  static XdrBytes reply(int xid) {
    return new XdrBytes(xid).words(1, 0, 0, 0, 0);
  }

  /** Starts a message with only its XID. */
  static XdrBytes raw(int xid) {
    return new XdrBytes(xid);
  }

  static XdrBytes nfs3ReadReply(int xid, byte[] data) {
    return reply(xid).words(0, 0, data.length, 1).chunk(data);
  }

  /** Returns bytes that differ for each seed. */
  static byte[] data(int length, long seed) {
    var bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  XdrBytes words(int... words) {
    for (int word : words) {
      bytes(ByteBuffer.allocate(4).putInt(word).array());
    }
    return this;
  }

  XdrBytes bytes(byte[] bytes) {
    whole.writeBytes(padded(bytes));
    reduced.writeBytes(padded(bytes));
    return this;
  }

  XdrBytes opaque(byte[] data) {
    return words(data.length).bytes(data);
  }

  XdrBytes chunk(byte[] data) {
    words(data.length);
    chunks.add(new Chunk(whole.size(), data));
    whole.writeBytes(padded(data));
    return this;
  }

  byte[] whole() {
    return whole.toByteArray();
  }

  /** Returns the message without the data and padding of its chunks. */
  byte[] reduced() {
    return reduced.toByteArray();
  }

  static byte[] padded(byte[] data) {
    return Arrays.copyOf(data, (data.length + 3) / 4 * 4);
  }
}
