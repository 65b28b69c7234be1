package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.PathMtu;
import io.restitch.reassembly.Position;
import io.restitch.reassembly.Segmenter;
import io.restitch.sequencing.Arguments;
import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Turns messages into valid packets from one host to another, with pad and CRCs.
 *
 * <p>Requests take their PSNs from a counter that {@link #psn(int)} sets, so going back to resend
 * is one call. The defaults are RC, a path MTU of 1024, PSN 0 and the default partition. Nothing is
 * allocated per packet. An instance belongs to one thread, and its sink may not call it.
 *
 * {@snippet :
 * var writer = new PacketWriter(Fabric.ROCE_V2, Host.ipv4(0xC0000201), Host.ipv4(0xC0000202), sink);
 * writer.destQp(17).psn(100).mtu(4096);
 * writer.immediate(7).send(message, 0, length);
 * }
 */
public final class PacketWriter {
  private static final int ETHERNET_LENGTH = 14;
  private static final int MAX_OVERHEAD = 128;
  private static final int CNP_LENGTH = 16;

  private final EnvelopeWriter envelope;
  private final PacketSink sink;
  private final MemorySegment frame = MemorySegment.ofArray(new byte[PathMtu.MAX + MAX_OVERHEAD]);
  private final Segmenter segmenter = new Segmenter();
  private final Bth.Writer bth = new Bth.Writer().pkey(0xFFFF);
  private final Deth.Writer deth = new Deth.Writer();
  private final Xrceth.Writer xrceth = new Xrceth.Writer();
  private final Feth.Writer feth = new Feth.Writer();
  private final Reth.Writer reth = new Reth.Writer();
  private final AtomicEth.Writer atomicEth = new AtomicEth.Writer();
  private final Aeth.Writer aeth = new Aeth.Writer();
  private final AtomicAckEth.Writer atomicAckEth = new AtomicAckEth.Writer();
  private final ImmDt.Writer immDt = new ImmDt.Writer();
  private final Ieth.Writer ieth = new Ieth.Writer();
  private Service service = Service.RC;
  private int mtu = 1024;
  private int nextPsn;
  private int frameStart = ETHERNET_LENGTH;
  private boolean solicited;
  private @Nullable Extension trailer;

  /**
   * Creates a writer. RoCEv2 uses IPv4 for IPv4 hosts, and native InfiniBand has a GRH for hosts
   * with a GID.
   */
  public PacketWriter(Fabric fabric, Host source, Host destination, PacketSink sink) {
    envelope = new EnvelopeWriter(fabric, source, destination);
    this.sink = sink;
  }

  /** Puts an Ethernet header in front of each RoCE packet. A MAC is the low 48 bits of its long. */
  public PacketWriter ethernet(long sourceMac, long destinationMac) {
    int etherType = envelope.etherType();
    BigEndian.put64(frame, 0, destinationMac << 16);
    BigEndian.put64(frame, 6, (sourceMac << 16) | etherType);
    frameStart = 0;
    return this;
  }

  /** Sets the service: RC, UC, UD or XRC. An operation that it does not have throws. */
  public PacketWriter service(Service service) {
    if (service == Service.RD || service == Service.CNP || service == Service.VENDOR) {
      throw new IllegalArgumentException("service must be RC, UC, UD or XRC: " + service);
    }
    this.service = service;
    return this;
  }

  /** Chooses UD, with the fields of its DETH. */
  public PacketWriter datagram(int qkey, int srcQp) {
    deth.qkey(qkey).srcQp(srcQp);
    return service(Service.UD);
  }

  /** Chooses XRC, with the shared receive queue that requests go to. */
  public PacketWriter xrc(int srq) {
    xrceth.srq(srq);
    return service(Service.XRC);
  }

  /** Sets the destination queue pair. */
  public PacketWriter destQp(int destQp) {
    bth.destQp(destQp);
    return this;
  }

  /** Sets the partition key. */
  public PacketWriter pkey(int pkey) {
    bth.pkey(pkey);
    return this;
  }

  /** Sets the path MTU: 256, 512, 1024, 2048 or 4096 payload bytes. */
  public PacketWriter mtu(int bytes) {
    mtu = PathMtu.require(bytes);
    return this;
  }

  /** Sets the PSN of the next request, modulo 2^24. */
  public PacketWriter psn(int psn) {
    nextPsn = SerialSpace.BITS_24.wrap(psn);
    return this;
  }

  /** Returns the PSN of the next request. */
  public int psn() {
    return nextPsn;
  }

  /** Sets the message sequence number that responses carry. */
  public PacketWriter msn(int msn) {
    aeth.msn(msn);
    return this;
  }

  /** Sets whether the last packet of each SEND or WRITE asks for a solicited event. */
  public PacketWriter solicited(boolean solicited) {
    this.solicited = solicited;
    return this;
  }

  /** Gives the next SEND or WRITE immediate data, in place of any key to invalidate. */
  public PacketWriter immediate(int value) {
    immDt.value(value);
    trailer = Extension.IMMDT;
    return this;
  }

  /** Makes the next SEND invalidate a remote key, in place of any immediate data. */
  public PacketWriter invalidate(int rkey) {
    ieth.rkey(rkey);
    trailer = Extension.IETH;
    return this;
  }

  /** Writes a SEND and returns its first PSN. On UD it must fit the MTU. */
  public int send(MemorySegment buffer, long offset, int length) {
    if (service == Service.UD) {
      Arguments.within("length", length, 0, mtu);
    }
    return request(MessageKind.SEND, buffer, offset, length);
  }

  /** Writes an RDMA WRITE and returns its first PSN. */
  public int write(long va, int rkey, MemorySegment buffer, long offset, int length) {
    reth.va(va).rkey(rkey).dmaLength(length);
    return request(MessageKind.WRITE, buffer, offset, length);
  }

  /** Writes a READ request and returns its PSN. The counter moves past all of its responses. */
  public int readRequest(long va, int rkey, int length) {
    reth.va(va).rkey(rkey).dmaLength(length);
    return request(Operation.READ_REQUEST, PathMtu.packets(length, mtu));
  }

  /** Writes the responses to the peer's READ request at {@code psn}. */
  public void readResponse(int psn, MemorySegment buffer, long offset, int length) {
    aeth.syndrome(Aeth.ACK);
    message(MessageKind.READ, null, psn, buffer, offset, length);
  }

  /** Writes a FetchAdd and returns its PSN. */
  public int fetchAdd(long va, int rkey, long add) {
    atomicEth.va(va).rkey(rkey).swapOrAdd(add).compare(0);
    return request(Operation.FETCH_ADD, 1);
  }

  /** Writes a CmpSwap and returns its PSN. */
  public int compareSwap(long va, int rkey, long compare, long swap) {
    atomicEth.va(va).rkey(rkey).swapOrAdd(swap).compare(compare);
    return request(Operation.COMPARE_SWAP, 1);
  }

  /** Writes a FLUSH with the fields of its {@link Feth}, and returns its PSN. */
  public int flush(long va, int rkey, int length, int selectivity, int placementType) {
    feth.selectivity(selectivity).placementType(placementType);
    reth.va(va).rkey(rkey).dmaLength(length);
    return request(Operation.FLUSH, 1);
  }

  /** Writes an ATOMIC WRITE of eight bytes, given in network order, and returns its PSN. */
  public int atomicWrite(long va, int rkey, long value) {
    reth.va(va).rkey(rkey).dmaLength(Long.BYTES);
    int at = headers(Opcode.of(service, Operation.ATOMIC_WRITE), nextPsn, 0);
    BigEndian.put64(frame, at, value);
    emit(at + Long.BYTES);
    return advance(1);
  }

  /** Writes an ACK or a NAK, such as {@link Aeth#ACK}, for the peer's request at {@code psn}. */
  public void acknowledge(int psn, int syndrome) {
    aeth.syndrome(syndrome);
    emit(headers(Opcode.of(service, Operation.ACKNOWLEDGE), psn, 0));
  }

  /** Writes the answer to the peer's atomic at {@code psn}. */
  public void atomicAcknowledge(int psn, long original) {
    aeth.syndrome(Aeth.ACK);
    atomicAckEth.original(original);
    emit(headers(Opcode.of(service, Operation.ATOMIC_ACKNOWLEDGE), psn, 0));
  }

  /** Writes a congestion notification in the form of RoCEv2. */
  public void cnp() {
    int at = headers(Opcode.of(Service.CNP, Operation.CNP), 0, 0);
    BigEndian.put64(frame, at, 0);
    BigEndian.put64(frame, at + Long.BYTES, 0);
    emit(at + CNP_LENGTH);
  }

  private int request(Operation operation, int psns) {
    emit(headers(Opcode.of(service, operation), nextPsn, 0));
    return advance(psns);
  }

  private int request(MessageKind kind, MemorySegment buffer, long offset, int length) {
    Extension last = trailer;
    trailer = null;
    if (kind == MessageKind.WRITE && last == Extension.IETH) {
      throw new IllegalStateException("only a SEND can invalidate a key");
    }
    message(kind, last, nextPsn, buffer, offset, length);
    return advance(segmenter.count());
  }

  private int advance(int psns) {
    int first = nextPsn;
    psn(first + psns);
    return first;
  }

  private void message(
      MessageKind kind,
      @Nullable Extension last,
      int psn,
      MemorySegment buffer,
      long offset,
      int length) {
    segmenter.wrap(buffer, offset, length, mtu);
    // Looked up first, so that a message which the service cannot end is refused before it starts.
    Opcode end = Opcode.of(service, Operation.of(kind, Position.of(length <= mtu, true), last));
    while (segmenter.next()) {
      Position position = segmenter.position();
      Opcode opcode =
          position.ends() ? end : Opcode.of(service, Operation.of(kind, position, null));
      int pad = -segmenter.length() & 3;
      int at = headers(opcode, psn + segmenter.index(), pad);
      segmenter.copyTo(frame, at);
      BigEndian.put32(frame, at + segmenter.length(), 0);
      emit(at + segmenter.length() + pad);
    }
  }

  /** Writes the BTH and the extended headers, and returns where the payload starts. */
  private int headers(Opcode opcode, int psn, int pad) {
    Operation operation = opcode.operation();
    boolean cnp = operation == Operation.CNP;
    boolean endsRequest = operation.position().ends() && !operation.isResponse() && !cnp;
    bth.opcode(opcode.value()).psn(psn).padCount(pad).becn(cnp);
    bth.solicited(solicited && endsRequest && operation.kind() != null);
    bth.ackRequest(endsRequest && (service == Service.RC || service == Service.XRC));
    long at = bth.writeTo(frame, ETHERNET_LENGTH + envelope.length());
    at = opcode.has(Extension.DETH) ? deth.writeTo(frame, at) : at;
    at = opcode.has(Extension.XRCETH) ? xrceth.writeTo(frame, at) : at;
    at = opcode.has(Extension.FETH) ? feth.writeTo(frame, at) : at;
    at = opcode.has(Extension.RETH) ? reth.writeTo(frame, at) : at;
    at = opcode.has(Extension.ATOMIC_ETH) ? atomicEth.writeTo(frame, at) : at;
    at = opcode.has(Extension.AETH) ? aeth.writeTo(frame, at) : at;
    at = opcode.has(Extension.ATOMIC_ACK_ETH) ? atomicAckEth.writeTo(frame, at) : at;
    at = opcode.has(Extension.IMMDT) ? immDt.writeTo(frame, at) : at;
    at = opcode.has(Extension.IETH) ? ieth.writeTo(frame, at) : at;
    return (int) at;
  }

  private void emit(int icrcAt) {
    sink.accept(frame, frameStart, envelope.seal(frame, ETHERNET_LENGTH, icrcAt) - frameStart);
  }
}
