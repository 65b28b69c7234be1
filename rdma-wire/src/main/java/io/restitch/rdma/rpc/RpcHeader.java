package io.restitch.rdma.rpc;

import static io.restitch.rdma.rpc.Segments.READ_ENTRY_BYTES;
import static io.restitch.rdma.rpc.Segments.SEGMENT_BYTES;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;
import java.util.Objects;

/**
 * The transport header that starts every SEND of RPC-over-RDMA version 1, as a reusable view.
 *
 * <p>{@link #wrap} walks the chunk lists once and checks each count against the bytes present.
 * Nothing is allocated, whatever the counts are. An instance belongs to one thread.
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
    BAD_LIST
  }

  /** A list word of 1, in the upper half of a pair of words. */
  private static final long PRESENT = 1L << 32;

  private static final Proc[] PROCS = Proc.values();

  private final Segments reads = new Segments(READ_ENTRY_BYTES);
  private final Segments write = new Segments(SEGMENT_BYTES);
  private final Segments reply = new Segments(SEGMENT_BYTES);
  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;
  private long xidAndVersion;
  private long creditsAndProc;
  private int encodedLength;
  private long writeList;
  private int writeChunks;
  private boolean hasReplyChunk;

  /** The chunk that {@link #write} is on. Chunks vary in length, so the next is found from it. */
  private int cursorChunk;

  /** Creates a view of nothing. */
  public RpcHeader() {}

  /** Aims the view at a SEND of {@code length} bytes, and checks the header that it starts with. */
  public Result wrap(MemorySegment buffer, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    if (length < FIXED_LENGTH) {
      return Result.TRUNCATED;
    }
    if (this.buffer != buffer) { // saves the collector's write barrier
      this.buffer = buffer;
      reads.use(buffer);
      write.use(buffer);
      reply.use(buffer);
    }
    this.offset = offset;
    long first = BigEndian.i64(buffer, offset);
    long second = BigEndian.i64(buffer, offset + 8);
    xidAndVersion = first;
    creditsAndProc = second;
    if ((int) first == VERSION && (int) second >>> 1 == 0) { // a MSG or a NOMSG
      return wrapLists(buffer, offset + FIXED_LENGTH, offset + length);
    }
    return wrapRare(length);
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

  /**
   * Returns a write chunk, as a view that the next call aims elsewhere. Taking the chunks in order
   * costs a constant time each.
   */
  public Segments writeChunk(int chunk) {
    if (Objects.checkIndex(chunk, writeChunks) != cursorChunk) {
      seek(chunk);
    }
    return write;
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
    return proc() == Proc.ERROR ? bodyWord(0) : 0;
  }

  /** Returns the lowest version that the responder speaks for an ERR_VERS, and otherwise 0. */
  public int lowestVersion() {
    return error() == ERR_VERS ? bodyWord(1) : 0;
  }

  /** Returns the highest version that the responder speaks for an ERR_VERS, and otherwise 0. */
  public int highestVersion() {
    return error() == ERR_VERS ? bodyWord(2) : 0;
  }

  /** Returns the alignment of an MSGP, and otherwise 0. */
  public int align() {
    return proc() == Proc.MSGP ? bodyWord(0) : 0;
  }

  /** Returns the threshold of an MSGP, and otherwise 0. */
  public int threshold() {
    return proc() == Proc.MSGP ? bodyWord(1) : 0;
  }

  /** Prints the fields, as in {@code MSG xid=0x0000002a credits=32 write=[0x0000097a:0x1000+4]}. */
  public StringBuilder appendTo(StringBuilder text) {
    text.append(proc()).append(" xid=0x").append(HexFormat.of().toHexDigits(xid()));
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

  private void seek(int chunk) {
    long at = chunk < cursorChunk ? writeList : write.end();
    for (int i = chunk < cursorChunk ? 0 : cursorChunk + 1; i < chunk; i++) {
      at += 8 + SEGMENT_BYTES * BigEndian.u32(buffer, at + 4);
    }
    write.aim(at + 8, BigEndian.i32(buffer, at + 4));
    cursorChunk = chunk;
  }

  /**
   * Each load takes a list word and the word after it, and each step leaves room for the words that
   * must still come.
   */
  private Result wrapLists(MemorySegment buffer, long start, long end) {
    long at = start;
    int count = 0;
    long words;
    for (; ; at += READ_ENTRY_BYTES, count++) {
      if (end - at < 12) {
        return Result.TRUNCATED;
      }
      words = BigEndian.i64(buffer, at);
      if ((words & ~0xFFFF_FFFCL) != PRESENT) {
        break;
      }
    }
    if (words >>> 32 != 0) {
      return Result.BAD_LIST;
    }
    reads.aim(start + 8, count);
    return wrapChunks(buffer, at + 4, end, count);
  }

  private Result wrapChunks(MemorySegment buffer, long at, long end, int readCount) {
    long words = BigEndian.i64(buffer, at);
    writeList = at;
    cursorChunk = 0;
    write.aim(at + 8, (int) words);
    int chunks = 0;
    for (; words >>> 32 == 1; chunks++) {
      at += 8 + SEGMENT_BYTES * (words - PRESENT);
      if (end - at < 8) {
        return Result.TRUNCATED;
      }
      words = BigEndian.i64(buffer, at);
    }
    // The write list has ended if the first word is 0, and the second begins the reply chunk.
    if (words >>> 1 != 0 || ((int) creditsAndProc == 1 && (readCount | chunks | words) == 0)) {
      return Result.BAD_LIST;
    }
    at += 8;
    long segments = 0;
    if (words == 1) {
      segments = end - at < 4 ? Integer.MAX_VALUE : BigEndian.u32(buffer, at);
      at += 4;
      if (SEGMENT_BYTES * segments > end - at) {
        return Result.TRUNCATED;
      }
    }
    writeChunks = chunks;
    hasReplyChunk = words == 1;
    reply.aim(at, (int) segments);
    encodedLength = (int) (at + SEGMENT_BYTES * segments - offset);
    return Result.OK;
  }

  private Result wrapRare(int length) {
    int proc = (int) creditsAndProc;
    boolean isError = proc == 4;
    if (isError && length < FIXED_LENGTH + 4) {
      return Result.TRUNCATED;
    }
    // RFC 8166 4.5.1: an ERR_VERS echoes the version that it refuses.
    boolean refusesVersion = isError && bodyWord(0) == ERR_VERS;
    if (version() != VERSION && !refusesVersion) {
      return Result.BAD_VERSION;
    }
    if (proc < 0 || proc >= PROCS.length || (isError && !refusesVersion && error() != ERR_CHUNK)) {
      return Result.BAD_PROC;
    }
    if (proc() == Proc.MSGP) {
      return wrapLists(buffer, offset + FIXED_LENGTH + 8, offset + length);
    }
    reads.aim(0, 0);
    reply.aim(0, 0);
    writeChunks = 0;
    hasReplyChunk = false;
    encodedLength = FIXED_LENGTH + (refusesVersion ? 12 : isError ? 4 : 0);
    return length < encodedLength ? Result.TRUNCATED : Result.OK;
  }

  private int bodyWord(int index) {
    return BigEndian.i32(buffer, offset + FIXED_LENGTH + 4L * index);
  }
}
