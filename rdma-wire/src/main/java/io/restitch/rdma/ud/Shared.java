package io.restitch.rdma.ud;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.rdma.ud.UdInterface.MessageHandler;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** What the endpoints of one interface share: the link, settings, buffers and handlers. */
final class Shared {
  final Settings settings;
  final Link link;
  final int mtu;
  final DeviceAddress port;
  final int creqLength;
  final PacketPool sent;
  final PacketPool held;
  final ExposedMemory exposed = new ExposedMemory();
  final NethWriter writer = new NethWriter();
  final MemorySegment bareAck = MemorySegment.ofArray(new byte[Neth.LENGTH]);

  /** The endpoints that have something to do at the end of a poll. */
  final ArrayDeque<UdEndpoint> scheduled = new ArrayDeque<>();

  /** The endpoints that have something to do later. */
  final Alarms alarms = new Alarms();

  /** The time of the latest poll. */
  long nowNs = Long.MIN_VALUE;

  private final @Nullable MessageHandler[] messageHandlers;
  private final long[] drops = new long[UdDrop.values().length];
  private final Neth neth = new Neth();
  private final PutHeader put = new PutHeader();

  Shared(Settings settings, @Nullable MessageHandler[] messageHandlers) {
    this.messageHandlers = messageHandlers;
    this.settings = settings;
    link = settings.link();
    port = DeviceAddress.of(link.address(), link.mtu());
    creqLength = Neth.LENGTH + ControlHeader.LENGTH + port.length();
    mtu = Arguments.within("the link's MTU", link.mtu(), creqLength, 1 << 20);
    sent = new PacketPool(settings.maxSentBytes(), mtu);
    held = new PacketPool(settings.maxHeldBytes(), mtu);
  }

  /** Gives the application a well-formed packet whose turn has come. */
  void deliver(UdEndpoint endpoint, MemorySegment buffer, long offset, int length) {
    neth.wrap(buffer, offset, length);
    long body = offset + Neth.LENGTH;
    if (neth.kind() == Neth.Kind.ACTIVE_MESSAGE) {
      MessageHandler handler = messageHandlers[neth.amId()];
      if (handler == null) {
        drop(UdDrop.NO_HANDLER, endpoint.peer(), buffer, offset, length);
      } else {
        handler.onMessage(endpoint, buffer, body, length - Neth.LENGTH);
      }
    } else if (neth.kind() == Neth.Kind.PUT) {
      put.wrap(buffer, body, length - Neth.LENGTH);
      if (!put.isKeepalive()
          && !exposed.write(put.rva(), buffer, body + PutHeader.LENGTH, put.dataLength())) {
        drop(UdDrop.PUT_REFUSED, endpoint.peer(), buffer, offset, length);
      }
    }
  }

  void drop(UdDrop reason, Address from, MemorySegment buffer, long offset, int length) {
    drops[indexOf(reason)]++;
    settings.dropHandler().onDrop(reason, from, buffer, offset, length);
  }

  long dropped(UdDrop reason) {
    return drops[indexOf(reason)];
  }

  @SuppressWarnings("EnumOrdinal") // An EnumMap would box each count.
  private static int indexOf(UdDrop reason) {
    return reason.ordinal();
  }
}
