package io.restitch.rdma.rpc;

import org.agrona.collections.Hashing;

/**
 * Notices when a direction names the same memory twice, as an R_Key and an address then no longer
 * say which message a READ or WRITE belongs to.
 *
 * <p>It remembers the span of addresses used lately under each key, in a table of fixed size. Linux
 * puts the XID in the upper half of an address, so that half counts as part of the key.
 */
final class OfferedMemory {
  private static final int SLOTS = 4096;

  /** Linux offers one small segment for XDR padding with every call. */
  private static final int PADDING_BYTES = 4;

  // For each slot: a key, then the start and end of its span. Made with the first chunk.
  private long[] table = {};

  /** Takes note of the memory that a message names, and of the addresses that it spans. */
  void record(PendingRpc message, RpcHeader header) {
    if (table.length == 0) {
      table = new long[3 * SLOTS];
    }
    // A message's own segments may come in any order, so all are looked up before any is stored.
    boolean reused = visit(message, header, false);
    visit(message, header, true);
    Direction direction = message.direction;
    direction.chunkedMessages += message.lowAddress < message.highAddress ? 1 : 0;
    direction.reusesMemory |= reused;
  }

  /** Tells whether a direction has lately named memory around an address. */
  boolean includes(Direction direction, int handle, long address) {
    long key = key(direction, handle, address);
    int slot = slot(key);
    return table.length > 0
        && table[slot] == key
        && table[slot + 1] <= address
        && address < table[slot + 2];
  }

  private static long key(Direction direction, int handle, long address) {
    long memory = (address & 0xFFFF_FFFF_0000_0000L) | Integer.toUnsignedLong(handle);
    return memory * 0x9E37_79B9_7F4A_7C15L + direction.flow.id() + 1;
  }

  private static int slot(long key) {
    return 3 * Hashing.hash(key, SLOTS - 1);
  }

  private boolean visit(PendingRpc message, RpcHeader header, boolean store) {
    boolean reused = visit(message, header.readList(), store);
    for (int chunk = 0; chunk < header.writeChunks(); chunk++) {
      reused |= visit(message, header.writeChunk(chunk), store);
    }
    return visit(message, header.replyChunk(), store) || reused;
  }

  private boolean visit(PendingRpc message, Segments segments, boolean store) {
    boolean reused = false;
    for (int i = 0; i < segments.count(); i++) {
      long start = segments.offset(i);
      long end = start + segments.length(i);
      if (start == end || (i > 0 && end - start <= PADDING_BYTES)) {
        continue;
      }
      long key = key(message.direction, segments.handle(i), start);
      int slot = slot(key);
      boolean known = table[slot] == key;
      reused |= known && start < table[slot + 2] && table[slot + 1] < end;
      if (store) {
        table[slot] = key;
        table[slot + 1] = known ? Math.min(start, table[slot + 1]) : start;
        table[slot + 2] = known ? Math.max(end, table[slot + 2]) : end;
        message.lowAddress = Math.min(message.lowAddress, start);
        message.highAddress = Math.max(message.highAddress, end);
      }
    }
    return reused;
  }
}
