package io.restitch.rdma.rpc;

import io.restitch.rdma.rpc.Connection.End;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A random call and its reply, as steps that a test interleaves with those of others. */
final class Exchange {
  static final int PROGRAM = 0x2000_0001;

  /** Places the results of {@link #PROGRAM}: a count, then that many pairs of opaques. */
  static final Binding BINDING =
      (program, _, _, results) -> {
        for (int left = results.word();
            program == PROGRAM && left > 0 && results.hasMore();
            left--) {
          results.skipOpaque();
          results.eligibleOpaque();
        }
      };

  final End caller;
  final End responder;
  final XdrBytes call;
  final XdrBytes reply;

  // The packets that each message is made of, so far.
  final List<byte[]> callSend = new ArrayList<>();
  final List<byte[]> callData = new ArrayList<>();
  final List<byte[]> replySend = new ArrayList<>();
  final List<byte[]> replyData = new ArrayList<>();

  private final ArrayDeque<Supplier<List<byte[]>>> steps = new ArrayDeque<>();
  private final Random random;
  private final int firstHandle;
  private final long firstAddress;
  private final boolean oneHandle;
  private int segments;

  /** A range of the caller's memory, and the bytes that come to be in it. */
  @SuppressWarnings("ArrayRecordComponent") // never compared as a whole
  private record Segment(int position, int handle, long address, int offered, byte[] data) {}

  /** Creates an exchange whose segments have fixed places, under keys from {@code firstHandle}. */
  Exchange(End caller, End responder, int xid, int firstHandle, long seed) {
    this(caller, responder, xid, firstHandle, 0, seed);
  }

  Exchange(End caller, End responder, int xid, int firstHandle, long firstAddress, long seed) {
    this.firstAddress = firstAddress;
    this.caller = caller;
    this.responder = responder;
    this.firstHandle = firstHandle;
    random = new Random(seed);
    oneHandle = random.nextBoolean();
    call = fill(XdrBytes.call(xid, PROGRAM, 1, 1));
    reply = fill(XdrBytes.reply(xid));
    boolean longCall = random.nextInt(4) == 0;
    boolean longReply = random.nextInt(4) == 0;

    var reads = new ArrayList<List<Segment>>();
    for (XdrBytes.Chunk chunk : call.chunks) {
      boolean withPadding = random.nextInt(4) == 0;
      reads.add(
          split(chunk.position(), withPadding ? XdrBytes.padded(chunk.data()) : chunk.data()));
    }
    if (longCall) {
      reads.add(split(0, call.reduced()));
    }
    Collections.shuffle(reads, random);
    segments = 16;
    List<List<Segment>> writes = reply.chunks.stream().map(c -> split(0, c.data())).toList();
    List<Segment> body = longReply ? split(0, reply.reduced()) : List.of();

    step(callSend, () -> send(caller, call, longCall, reads, writes, body, true));
    steps.add(responder::acknowledge);
    reads.forEach(chunk -> chunk.forEach(segment -> transfer(segment, true)));
    writes.forEach(chunk -> chunk.forEach(segment -> transfer(segment, false)));
    body.forEach(segment -> transfer(segment, false));
    step(replySend, () -> send(responder, reply, longReply, List.of(), writes, body, false));
    steps.add(caller::acknowledge);
  }

  boolean isDone() {
    return steps.isEmpty();
  }

  List<byte[]> next() {
    return steps.removeFirst().get();
  }

  private XdrBytes fill(XdrBytes message) {
    int chunks = random.nextInt(4);
    message.words(chunks);
    for (int i = 0; i < chunks; i++) {
      message.opaque(data(random.nextInt(30)));
      message.chunk(data(random.nextBoolean() ? 600 + random.nextInt(3) : random.nextInt(900)));
    }
    return message.opaque(data(random.nextInt(random.nextBoolean() ? 9 : 700)));
  }

  private byte[] data(int length) {
    return XdrBytes.data(length, random.nextLong());
  }

  private List<Segment> split(int position, byte[] data) {
    var parts = new ArrayList<Segment>();
    int from = 0;
    for (int left = 1 + random.nextInt(3); left > 0; left--, segments++) {
      int to = left == 1 ? data.length : random.nextInt(from, data.length + 1);
      int handle = firstHandle + (oneHandle ? 0 : segments);
      int offered = to - from + (left == 1 ? random.nextInt(100) : 0);
      byte[] part = Arrays.copyOfRange(data, from, to);
      long address = firstAddress + 0x1000L * (segments + 1);
      parts.add(new Segment(position, handle, address, offered, part));
      from = to;
    }
    return parts;
  }

  private void transfer(Segment segment, boolean isRead) {
    for (int from = 0, to; from < segment.data.length; from = to) {
      to =
          random.nextInt(3) > 0
              ? segment.data.length
              : random.nextInt(from, segment.data.length) + 1;
      byte[] part = Arrays.copyOfRange(segment.data, from, to);
      long address = segment.address + from;
      if (isRead) {
        step(callData, () -> responder.read(segment.handle, address, part));
      } else {
        step(replyData, () -> responder.write(segment.handle, address, part));
      }
    }
  }

  private List<byte[]> send(
      End from,
      XdrBytes rpc,
      boolean isLong,
      List<List<Segment>> reads,
      List<List<Segment>> writes,
      List<Segment> body,
      boolean offer) {
    if (!offer && random.nextBoolean()) {
      from.writer.invalidate(firstHandle);
    }
    UnaryOperator<RpcHeaderWriter> lists =
        header -> {
          for (List<Segment> chunk : reads) {
            chunk.forEach(s -> header.readSegment(s.position, s.handle, s.data.length, s.address));
          }
          writes.forEach(chunk -> add(header.writeChunk(), chunk, offer));
          return body.isEmpty() ? header : add(header.replyChunk(), body, offer);
        };
    return isLong ? from.nomsg(rpc.xid, lists) : from.msg(rpc, lists);
  }

  private static RpcHeaderWriter add(RpcHeaderWriter header, List<Segment> chunk, boolean offer) {
    chunk.forEach(s -> header.segment(s.handle, offer ? s.offered : s.data.length, s.address));
    return header;
  }

  private void step(List<byte[]> record, Supplier<List<byte[]>> operation) {
    steps.add(
        () -> {
          List<byte[]> packets = operation.get();
          record.addAll(packets);
          return packets;
        });
  }
}
