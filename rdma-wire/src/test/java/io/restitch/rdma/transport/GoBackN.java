package io.restitch.rdma.transport;

import static io.restitch.rdma.transport.Wire.A;
import static io.restitch.rdma.transport.Wire.B;

import io.restitch.sequencing.FaultSchedule;
import io.restitch.testing.Samples;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** RC requesters and responders between two hosts, which work until every request is answered. */
final class GoBackN {
  private static final int MESSAGES = 12;

  /** A packet on its way, and what its arrival does. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Sent(byte[] bytes, boolean fromA, Runnable arrival) {}

  /** The packets as a capture at the senders has them, and as one at the receivers does. */
  final List<Sent> sent = new ArrayList<>();

  final List<Sent> arrived = new ArrayList<>();
  final List<String> rows = new ArrayList<>();
  final List<String> messages = new ArrayList<>();
  final List<Requester> requesters = new ArrayList<>();
  int reads;

  private final Random random;
  private final FaultSchedule faults;

  /** Connection {@code i} joins queue pair {@code 10 + i} of A and {@code 20 + i} of B. */
  GoBackN(long seed, int connections, double loss, boolean freshFirst) {
    random = new Random(seed);
    faults = FaultSchedule.builder(seed).loss(loss).reordering(loss, 12).duplication(loss).build();
    int spread = random.nextBoolean() ? 1 : 20;
    for (int i = 0; i < connections; i++) {
      int mtu = 256 << random.nextInt(3);
      requesters.add(
          new Requester(A, 10 + i, 20 + i, -15 + random.nextInt(spread), mtu, freshFirst));
      requesters.add(
          new Requester(B, 20 + i, 10 + i, -15 + random.nextInt(spread), mtu, freshFirst));
    }
    while (requesters.stream().anyMatch(Requester::isBusy)) {
      requesters.forEach(Requester::sendWindow);
      for (faults.flush(); faults.hasNext(); faults.flush()) {
        while (faults.hasNext()) {
          Sent packet = sent.get((int) faults.next());
          arrived.add(packet);
          packet.arrival().run();
        }
      }
    }
  }

  void announceTo(TransportTracker tracker) {
    for (int i = 0; i < requesters.size(); i += 2) {
      Requester a = requesters.get(i);
      tracker.connect(A, a.qp, a.firstPsn, B, a.peerQp, requesters.get(i + 1).firstPsn, a.mtu);
    }
  }

  private void transmit(byte[] bytes, Host source, Runnable arrival) {
    sent.add(new Sent(bytes, source.equals(A), arrival));
    faults.offer(sent.size() - 1);
  }

  /** One PSN: a packet of a SEND or WRITE, an atomic, or the place of one READ response. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Slot(byte[] packet, MemorySegment read, long va, int index, int count) {}

  /** One end's requests, with the other end's responder. PSNs are counted from the first. */
  final class Requester {
    private final Host host;
    private final int qp;
    private final int peerQp;
    private final int firstPsn;
    private final int mtu;
    private final boolean freshFirst;
    private final List<Slot> slots = new ArrayList<>();
    private int oldestUnanswered;
    private int expected;
    private boolean nakSent;

    Requester(Host host, int qp, int peerQp, int firstPsn, int mtu, boolean freshFirst) {
      this.host = host;
      this.qp = qp;
      this.peerQp = peerQp;
      this.firstPsn = firstPsn;
      this.mtu = mtu;
      this.freshFirst = freshFirst;
      for (int i = 0; i < MESSAGES; i++) {
        post(random.nextInt(4) == 0 ? mtu * random.nextInt(5) : random.nextInt(5 * mtu));
      }
    }

    boolean isBusy() {
      return oldestUnanswered < slots.size();
    }

    private void post(int length) {
      var bytes = new byte[length];
      random.nextBytes(bytes);
      MemorySegment data = MemorySegment.ofArray(bytes);
      long va = random.nextInt(1 << 30);
      int psn = (firstPsn + slots.size()) & 0xFFFFFF;
      int choice = random.nextInt(7);
      if (choice == 0) {
        add(writer -> writer.fetchAdd(va, qp, 1));
        return;
      }
      MessageKind kind =
          choice < 3 ? MessageKind.SEND : choice < 4 ? MessageKind.WRITE : MessageKind.READ;
      rows.add(Samples.row(Recorder.name(kind), bytes));
      messages.add(
          kind
              + " "
              + psn
              + " "
              + length
              + (kind == MessageKind.SEND ? "" : " va=" + va + " rkey=" + qp));
      switch (kind) {
        case SEND -> add(writer -> writer.send(data, 0, length));
        case WRITE -> add(writer -> writer.write(va, qp, data, 0, length));
        case READ -> {
          reads++;
          for (int i = 0, count = Math.max(1, Math.ceilDiv(length, mtu)); i < count; i++) {
            slots.add(new Slot(null, data, va, i, count));
          }
        }
      }
    }

    private void add(Consumer<PacketWriter> work) {
      request(slots.size(), work).forEach(packet -> slots.add(new Slot(packet, null, 0, 0, 1)));
    }

    private void sendWindow() {
      int end = Math.min(slots.size(), oldestUnanswered + 1 + random.nextInt(16));
      for (int at = oldestUnanswered; at < end; ) {
        Slot slot = slots.get(at);
        int number = at;
        byte[] packet = slot.packet();
        if (slot.read() != null) {
          int skipped = slot.index() * mtu;
          int left = (int) slot.read().byteSize() - skipped;
          packet =
              request(at, writer -> writer.readRequest(slot.va() + skipped, qp, left)).getFirst();
        }
        transmit(packet, host, () -> respond(number));
        at += slot.count() - slot.index();
      }
    }

    private void respond(int number) {
      if (number > expected) {
        if (!nakSent) {
          nakSent = true;
          acknowledge(expected, Aeth.NAK_SEQUENCE_ERROR, expected - 1);
        }
        return;
      }
      Slot slot = slots.get(number);
      if (number == expected) {
        expected += slot.count();
        nakSent = false;
      }
      if (slot.read() == null) {
        acknowledge(number, Aeth.ACK, number);
        return;
      }
      int start = freshFirst ? slot.index() : 0;
      MemorySegment data = slot.read().asSlice((long) start * mtu);
      int psn = firstPsn + number - slot.index() + start;
      var packets = response(writer -> writer.readResponse(psn, data, 0, (int) data.byteSize()));
      for (int i = slot.index(); i < slot.count(); i++) {
        int answered = number - slot.index() + i;
        transmit(
            packets.get(i - start),
            peer(),
            () -> {
              acknowledged(answered - 1);
              oldestUnanswered += oldestUnanswered == answered ? 1 : 0;
            });
      }
    }

    private void acknowledge(int number, int syndrome, int through) {
      byte[] packet =
          response(writer -> writer.acknowledge(firstPsn + number, syndrome)).getFirst();
      transmit(packet, peer(), () -> acknowledged(through));
    }

    /** An ACK is cumulative, but completes no READ. */
    private void acknowledged(int through) {
      while (oldestUnanswered <= through && slots.get(oldestUnanswered).read() == null) {
        oldestUnanswered++;
      }
    }

    private List<byte[]> request(int number, Consumer<PacketWriter> work) {
      return Wire.sentBy(
          host, peerQp, writer -> work.accept(writer.mtu(mtu).psn(firstPsn + number)));
    }

    private List<byte[]> response(Consumer<PacketWriter> work) {
      return Wire.sentBy(peer(), qp, writer -> work.accept(writer.mtu(mtu)));
    }

    private Host peer() {
      return host.equals(A) ? B : A;
    }
  }
}
