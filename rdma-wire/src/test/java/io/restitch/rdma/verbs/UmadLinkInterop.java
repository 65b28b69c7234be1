package io.restitch.rdma.verbs;

import static io.restitch.rdma.interop.Testbed.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.restitch.rdma.interop.InGuest;
import io.restitch.rdma.interop.Testbed;
import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.mad.MadHeader;
import io.restitch.rdma.mad.MadHeaderWriter;
import io.restitch.rdma.mad.MadMethod;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Single MADs between two links, on the default GIDs. */
@InGuest
class UmadLinkInterop {
  private static final int CLASS = 0x09;

  private final Device first = Testbed.open(0);
  private final Device second = Testbed.open(1);
  private final UmadLink client =
      UmadLink.builder(first, CLASS, 1).responseTimeout(PATIENCE).open();
  private final UmadLink server = UmadLink.builder(second, CLASS, 1).serve(MadMethod.GET).open();
  private final MemorySegment mad = MemorySegment.ofArray(new byte[Mad.LENGTH]);
  private final MadHeaderWriter writer = new MadHeaderWriter();
  private final MadHeader header = new MadHeader();
  private final Address sender = new Address();
  private final Link.Receiver keep =
      (from, buffer, offset, length) -> {
        sender.set(from);
        header.wrap(buffer, offset, length);
      };

  @AfterEach
  void close() {
    client.close();
    server.close();
    first.close();
    second.close();
  }

  @Test
  void aRetryIsBackPressureUntilTheResponseComes() {
    assertThat(send(client, server.address(), MadMethod.GET, 7)).isTrue();
    assertThat(send(client, server.address(), MadMethod.GET, 7)).isFalse();
    answer();

    assertThat(header.method()).isEqualTo(MadMethod.GET_RESP);
    assertThat(header.tid() & client.tidMask()).isEqualTo(7);
    assertThat(sender).hasToString(server.address().toString());
    Testbed.await("room", () -> send(client, server.address(), MadMethod.GET, 7));
  }

  @Test
  void anAddressWithNoPathIsALossAndNoException() {
    Address silent = new Address().set(server.address()).gid(0, 0xFFFF_C000_0263L);
    for (Address to : new Address[] {new Address().qp(1), silent, silent}) {
      assertThat(send(client, to, MadMethod.GET, 1)).isTrue();
    }
    assertThat(client.unroutable()).isEqualTo(3);
  }

  @Test
  void aMethodGoesToOneLinkOnly() {
    assertThatThrownBy(UmadLink.builder(second, CLASS, 1).serve(MadMethod.GET)::open)
        .hasMessageContainingAll("umad_register2 failed", "errno");
  }

  @Test
  void aReceiverMayCloseTheLinkButNotPollIt() {
    send(client, server.address(), MadMethod.GET, 1);
    assertThat(server.await(PATIENCE)).isTrue();
    assertThatThrownBy(() -> server.poll((_, _, _, _) -> server.poll(keep, 1), 1))
        .isInstanceOf(IllegalStateException.class);

    send(client, server.address(), MadMethod.GET, 2);
    assertThat(server.await(PATIENCE)).isTrue();
    assertThat(server.poll((_, _, _, _) -> server.close(), 2)).isOne();
    assertThatThrownBy(() -> server.poll(keep, 1)).hasMessageContaining("is closed");
  }

  private void answer() {
    receive(server);
    send(server, sender, MadMethod.GET_RESP, header.tid());
    receive(client);
  }

  private void receive(UmadLink link) {
    if (!link.await(PATIENCE) || link.poll(keep, 1) != 1) {
      throw new AssertionError("no MAD came");
    }
  }

  private boolean send(Link link, Address to, int method, long tid) {
    writer.wrap(mad, 0).mgmtClass(CLASS).classVersion(1).method(method).tid(tid);
    return link.send(to, mad, 0, MadHeader.LENGTH);
  }
}
