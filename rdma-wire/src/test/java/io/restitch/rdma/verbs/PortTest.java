package io.restitch.rdma.verbs;

import static io.restitch.rdma.verbs.GidEntry.Type.ROCE_V1;
import static io.restitch.rdma.verbs.GidEntry.Type.ROCE_V2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.value.Gid;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The choice of GIDs, on a table like a ConnectX card's: each address in both framings. */
class PortTest {
  private static final List<GidEntry> TABLE =
      List.of(
          new GidEntry(0, gid("fe80::1"), ROCE_V1),
          new GidEntry(1, gid("fe80::1"), ROCE_V2),
          new GidEntry(2, gid("2001:db8::2"), ROCE_V1),
          new GidEntry(3, gid("2001:db8::2"), ROCE_V2),
          new GidEntry(4, gid("192.0.2.2"), ROCE_V1),
          new GidEntry(5, gid("192.0.2.2"), ROCE_V2),
          new GidEntry(7, gid("198.51.100.2"), ROCE_V2));
  private static final String IPV4_HEADER = "45020030000140004011b6b6c0000201c0000202";

  private final Port port = port(TABLE);

  @Test
  void prefersRoceV2AndThenTheWidestReach() {
    assertThat(port.preferredGid().index()).isEqualTo(5);
    assertThat(port(TABLE.subList(0, 5)).preferredGid().index()).isEqualTo(3);
    assertThat(port(TABLE.subList(0, 3)).preferredGid().index()).isEqualTo(1);
    assertThat(port(TABLE.subList(0, 1)).preferredGid().index()).isZero();
    assertThatThrownBy(port(List.of())::preferredGid).hasMessageContaining("an IP address");
    assertThatThrownBy(() -> port.gid(6)).isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void takesIpv4LastForMads() {
    assertThat(port.preferredGidForMads().index()).isEqualTo(3);
    assertThat(port(TABLE.subList(4, 7)).preferredGidForMads().index()).isEqualTo(5);
  }

  @Test
  void sendsFromAGidThatCanReachThePeer() {
    assertThat(source("192.0.2.1", 0)).as("the default index cannot").isEqualTo(5);
    assertThat(source("192.0.2.1", 7)).as("the named one can").isEqualTo(7);
    assertThat(source("192.0.2.1", 4)).as("the named one is RoCEv1").isEqualTo(5);
    assertThat(source("2001:db8::1", 0)).isEqualTo(3);
    assertThat(source("fe80::9", 0)).isEqualTo(1);
  }

  @Test
  void readsAnIpv4SenderWhateverComesBeforeItsHeader() {
    for (String undefined : List.of("00", "66", "ff")) {
      Address from = sender(undefined.repeat(20) + IPV4_HEADER);
      assertThat(new Gid(from.gidHigh(), from.gidLow())).isEqualTo(gid("192.0.2.1"));
      assertThat(from.gidIndex()).isEqualTo(5);
    }
  }

  @Test
  void readsAnIpv6SenderWhoseAddressLooksLikeAnIpv4Header() {
    Address from =
        sender(
            "60000000001c1140"
                + "20010db8000000000000000045000001"
                + "20010db8000000000000000000000002");
    assertThat(new Gid(from.gidHigh(), from.gidLow())).isEqualTo(gid("2001:db8::4500:1"));
    assertThat(from.gidIndex()).isEqualTo(3);
  }

  private Address sender(String hex) {
    Address from = new Address();
    GrhRoom.read(MemorySegment.ofArray(HexFormat.of().parseHex(hex)), 0, port, port.gid(7), from);
    return from;
  }

  private int source(String peer, int gidIndex) {
    Address to = new Address().gid(gid(peer).high(), gid(peer).low()).gidIndex(gidIndex);
    return port.sourceIndex(to, port.preferredGid());
  }

  private static Port port(List<GidEntry> gids) {
    return new Port(1, true, true, 0, 0, 1024, gids);
  }

  private static Gid gid(String address) {
    return Gid.of(InetAddress.ofLiteral(address));
  }
}
