package io.restitch.rdma.rpc;

import static io.restitch.rdma.rpc.Segments.READ_ENTRY_BYTES;
import static io.restitch.rdma.rpc.Segments.SEGMENT_BYTES;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Hex;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;

/**
 * The transport header that starts every SEND of RPC-over-RDMA version 1, as a reusable view.
 *
 * <p>{@link #wrap} decodes the chunk lists in one pass, and checks each count against the bytes
 * present before it makes room for them. Nothing is allocated once a header as long has been seen.
 * An instance belongs to one thread.
 *
 * <pre>
 *  0 xid | 4 vers | 8 credit | 12 proc
 * 16 MSG, NOMSG: read list, write list, reply chunk
 *    MSGP:       align, thresh, then as MSG
 *    ERROR:      err, and for ERR_VERS the lowest and highest version
 * </pre>
 */
public final class RpcHeader {
  /** The version that this view reads. */
  public static final int VERSION = 1;

  /** The length of a header with three empty lists. */
  public static final int CHUNKLESS_LENGTH = 28;

  /** The error that the responder does not speak the call's version. */
  public static final int ERR_VERS = 1;

  /** The error that the call's header was bad, or its chunks too small for the result. */
  public static final int ERR_CHUNK = 2;

  /** The longest header that is read: four times the largest SEND that RFC 8797 can agree on. */
  public static final int MAX_LENGTH = 1 << 20;

  static final int FIXED_LENGTH = 16;

  /** What follows the fixed fields. The ordinal is the value of the proc field. */
  public enum Proc {
    /** The chunk lists, then an RPC message less the data that is in chunks. */
    MSG,
    /** The chunk lists only: the RPC message is in a chunk. */
    NOMSG,
    /** Retired: as {@link #MSG}, after two words about alignment. */
    MSGP,
    /** Retired: nothing. */
    DONE,
    /** A responder's refusal of a call. */
    ERROR
  }

  /** What {@link #wrap} found. After any but {@link #OK}, the view is not to be read. */
  public enum Result {
    /** The header is whole and well formed. */
    OK,
    /** The header, or what one of its counts claims, runs past the given length. */
    TRUNCATED,
    /** The version is not 1, in anything but an ERR_VERS. */
    BAD_VERSION,
    /** The proc is unknown, or the error of an ERROR is. */
    BAD_PROC,
    /** A list word is not 0 or 1, a position is not a multiple of 4, or a NOMSG has no chunk. */
    BAD_LIST,
    /** The lists run past {@link #MAX_LENGTH}. */
    TOO_LONG
  }

  /** A list word of 1, in the upper half of a pair of words. */
  private static final long PRESENT = 1L << 32;

  private static final Proc[] PROCS = Proc.values();

  private final Segments reads = new Segments(true);
  private final Segments writes = new Segments(false);
  private final Segments reply = new Segments(false);
  private long xidAndVersion;
  private long creditsAndProc;
  private int encodedLength;
  private int writeChunks;
  private boolean hasReplyChunk;

  /** For each write chunk, and for the list's end, how many segments come before it. */
  private int[] chunkStarts = new int[4];

  /** The words after the fixed fields of an ERROR or an MSGP. */
  private final int[] body = new int[3];

  /** Creates a view of nothing. */
  public RpcHeader() {}

  /** Aims the view at a SEND of {@code length} bytes, and checks the header that it starts with. */
  public Result wrap(MemorySegment buffer, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    if (length < FIXED_LENGTH) {
      return Result.TRUNCATED;
    }
    long first = BigEndian.i64(buffer, offset);
    long second = BigEndian.i64(buffer, offset + 8);
    xidAndVersion = first;
    creditsAndProc = second;
    if ((int) first == VERSION && (int) second >>> 1 == 0) { // a MSG or a NOMSG
      return wrapLists(buffer, offset, FIXED_LENGTH, length);
    }
    return wrapRare(buffer, offset, length);
  }

  /**
   * Aims the view at a SEND that may hold anything, and tells whether it is RPC-over-RDMA by a test
   * that ordinary data does not pass. A DONE or an ERR_CHUNK says too little to pass it.
   *
   * @param length how many of the SEND's first bytes are here
   * @param wireLength the length of the SEND, or of its first packet
   */
  public boolean wrapIfRpc(MemorySegment buffer, long offset, int length, int wireLength) {
    return Recognizer.standsAlone(
        Recognizer.recognize(this, buffer, offset, length, wireLength), this, length);
  }

  /** Returns the XID, which is also the RPC message's. */
  public int xid() {
    return (int) (xidAndVersion >>> 32);
  }

  /** Returns the version: 1, or in an ERR_VERS that of the refused call. */
  public int version() {
    return (int) xidAndVersion;
  }

  /** Returns how many concurrent calls a call asks for, or a reply grants. */
  public long credits() {
    return creditsAndProc >>> 32;
  }

  /** Returns what follows the fixed fields. */
  public Proc proc() {
    return PROCS[(int) creditsAndProc];
  }

  /** Returns the header's length, which is where an inline RPC message starts. */
  public int encodedLength() {
    return encodedLength;
  }

  /** Returns the read list. Segments with the same position form one chunk. */
  public Segments readList() {
    return reads;
  }

  /** Returns how many chunks the write list has. */
  public int writeChunks() {
    return writeChunks;
  }

  /** Returns a write chunk, as a view that the next call aims elsewhere. */
  public Segments writeChunk(int chunk) {
    writes.show(chunkStarts[Objects.checkIndex(chunk, writeChunks)], chunkStarts[chunk + 1]);
    return writes;
  }

  /** Tells whether there is a reply chunk, even one of no segments. */
  public boolean hasReplyChunk() {
    return hasReplyChunk;
  }

  /** Returns the reply chunk, which has no segments if there is none. */
  public Segments replyChunk() {
    return reply;
  }

  boolean hasChunks() {
    return readList().count() > 0 || writeChunks() > 0 || hasReplyChunk();
  }

  /** Returns {@link #ERR_VERS} or {@link #ERR_CHUNK} for an ERROR, and otherwise 0. */
  public int error() {
    return proc() == Proc.ERROR ? body[0] : 0;
  }

  /** Returns the lowest version that the responder speaks for an ERR_VERS, and otherwise 0. */
  public int lowestVersion() {
    return error() == ERR_VERS ? body[1] : 0;
  }

  /** Returns the highest version that the responder speaks for an ERR_VERS, and otherwise 0. */
  public int highestVersion() {
    return error() == ERR_VERS ? body[2] : 0;
  }

  /** Returns the alignment of an MSGP, and otherwise 0. */
  public int align() {
    return proc() == Proc.MSGP ? body[0] : 0;
  }

  /** Returns the threshold of an MSGP, and otherwise 0. */
  public int threshold() {
    return proc() == Proc.MSGP ? body[1] : 0;
  }

  /** Prints the fields, as in {@code MSG xid=0x0000002a credits=32 write=[0x0000097a:0x1000+4]}. */
  public StringBuilder appendTo(StringBuilder text) {
    Hex.append(text.append(proc()).append(" xid="), Integer.toUnsignedLong(xid()), 8);
    text.append(" credits=").append(credits());
    if (proc() == Proc.MSGP) {
      text.append(" align=").append(Integer.toUnsignedLong(align()));
      text.append(" thresh=").append(Integer.toUnsignedLong(threshold()));
    } else if (error() == ERR_VERS) {
      text.append(" ERR_VERS low=").append(Integer.toUnsignedLong(lowestVersion()));
      text.append(" high=").append(Integer.toUnsignedLong(highestVersion()));
    } else if (error() == ERR_CHUNK) {
      text.append(" ERR_CHUNK");
    }
    if (reads.count() > 0) {
      reads.appendTo(text.append(" read="));
    }
    for (int chunk = 0; chunk < writeChunks; chunk++) {
      writeChunk(chunk).appendTo(text.append(" write="));
    }
    return hasReplyChunk ? reply.appendTo(text.append(" reply=")) : text;
  }

  @Override
  public String toString() {
    return encodedLength == 0 ? "no header" : appendTo(new StringBuilder()).toString();
  }

  /**
   * Each load takes a list word and the word after it, and each step leaves room for the words that
   * must still come.
   */
  private Result wrapLists(MemorySegment buffer, long offset, int start, int length) {
    long end = offset + Math.min(length, MAX_LENGTH);
    long at = offset + start;
    if (end - at < 12) {
      return Result.TRUNCATED;
    }
    int readCount = 0;
    long words;
    while (((words = BigEndian.i64(buffer, at)) & ~0xFFFF_FFFCL) == PRESENT) {
      at += READ_ENTRY_BYTES;
      if (end - at < 12) {
        return ranOut(length);
      }
      reads.decode(readCount, buffer, at - SEGMENT_BYTES, at);
      reads.setPosition(readCount++, (int) words);
    }
    reads.show(0, readCount);
    return words >>> 32 == 0 ? wrapChunks(buffer, offset, at + 4, end, length) : Result.BAD_LIST;
  }

  private Result wrapChunks(MemorySegment buffer, long offset, long at, long end, int length) {
    int chunks = 0;
    int writeCount = 0;
    long words;
    while ((words = BigEndian.i64(buffer, at)) >>> 32 == 1) {
      long segments = at + 8;
      at = segments + SEGMENT_BYTES * (words - PRESENT);
      if (end - at < 8) {
        return ranOut(length);
      }
      writeCount = writes.decode(writeCount, buffer, segments, at);
      if (++chunks == chunkStarts.length) {
        chunkStarts = Arrays.copyOf(chunkStarts, 2 * chunks);
      }
      chunkStarts[chunks] = writeCount;
    }
    // The write list has ended if the first word is 0, and the second begins the reply chunk.
    writeChunks = chunks;
    hasReplyChunk = words == 1;
    if (words >>> 1 != 0 || ((int) creditsAndProc == 1 && !hasChunks())) {
      return Result.BAD_LIST;
    }
    at += 8;
    int replyCount = 0;
    if (words == 1) {
      long segments = at + 4;
      at = segments > end ? segments : segments + SEGMENT_BYTES * BigEndian.u32(buffer, at);
      if (at > end) {
        return ranOut(length);
      }
      replyCount = reply.decode(0, buffer, segments, at);
    }
    reply.show(0, replyCount);
    encodedLength = (int) (at - offset);
    return Result.OK;
  }

  private static Result ranOut(int length) {
    return length > MAX_LENGTH ? Result.TOO_LONG : Result.TRUNCATED;
  }

  private Result wrapRare(MemorySegment buffer, long offset, int length) {
    for (int i = 0; i < Math.min(body.length, (length - FIXED_LENGTH) / 4); i++) {
      body[i] = BigEndian.i32(buffer, offset + FIXED_LENGTH + 4L * i);
    }
    int proc = (int) creditsAndProc;
    boolean isError = proc == 4;
    if (isError && length < FIXED_LENGTH + 4) {
      return Result.TRUNCATED;
    }
    // RFC 8166 4.5.1: an ERR_VERS echoes the version that it refuses.
    boolean refusesVersion = isError && body[0] == ERR_VERS;
    if (version() != VERSION && !refusesVersion) {
      return Result.BAD_VERSION;
    }
    if (proc < 0 || proc >= PROCS.length || (isError && !refusesVersion && error() != ERR_CHUNK)) {
      return Result.BAD_PROC;
    }
    if (proc() == Proc.MSGP) {
      return wrapLists(buffer, offset, FIXED_LENGTH + 8, length);
    }
    reads.show(0, 0);
    reply.show(0, 0);
    writeChunks = 0;
    hasReplyChunk = false;
    encodedLength = FIXED_LENGTH + (refusesVersion ? 12 : isError ? 4 : 0);
    return length < encodedLength ? Result.TRUNCATED : Result.OK;
  }
}
