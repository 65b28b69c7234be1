package io.restitch.examples.rdmadump;

import static io.restitch.examples.rdmadump.Traffic.DATA;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacketsTest {
  private static byte[] everyHeader() throws IOException {
    return Traffic.capture(
        Fabric.INFINIBAND,
        traffic -> {
          PacketWriter writer =
              traffic.writer(new Host(1L << 63, 1, 4), new Host(1L << 63, 2, 5), 17);
          writer.immediate(-1).write(-8, -2, DATA, 0, 5);
          writer.invalidate(7).send(DATA, 0, 0);
          writer.compareSwap(8, 9, 10, 11);
          writer.atomicAcknowledge(3, 12);
          writer.xrc(13).flush(8, 9, 14, 1, 2);
          writer.destQp(18).datagram(15, 16).send(DATA, 0, 0);
        });
  }

  @Test
  void jsonHasEveryHeader() throws IOException {
    List<JsonNode> packets = Run.withInput(everyHeader(), "packets", "--json", "-").ok().objects();
    assertThat(packets).hasSize(6).allMatch(packet -> packet.get("icrc").asText().equals("good"));
    assertThat(packets.toString().replace('"', '\''))
        .contains(
            "'src':'8000::1','dst':'8000::2','qp':17,'psn':0",
            "'lrh':{'slid':4,'dlid':5,",
            "'padCount':3",
            "'reth':{'va':'0xfffffffffffffff8','rkey':'0xfffffffe','dmaLength':5}",
            "'immDt':{'value':'0xffffffff'}",
            "'ieth':{'rkey':'0x7'}",
            "'atomicEth':{'va':'0x8','rkey':'0x9','swapOrAdd':'0xb','compare':'0xa'}",
            "'meaning':'ACK'",
            "'atomicAckEth':{'original':'0xc'}",
            "'xrceth':{'srq':13},'feth':{'selectivity':1,'placementType':2}",
            "'deth':{'qkey':'0xf','srcQp':16}");
  }

  @Test
  void aLineStartsWithItsFrameAndTime() throws IOException {
    assertThat(Run.withInput(everyHeader(), "packets", "-").ok().lines().get(1))
        .startsWith("      2   0.000001 8000::1 > 8000::2 RC_SEND_ONLY_INVALIDATE ");
  }

  @ParameterizedTest
  @CsvSource({"lid:4, 6", "4, 6", "0x4, 6", "8000::1, 6", "5, 0", "8000::2, 0"})
  void aHostGoesByItsLidOrItsGid(String source, int packets) throws IOException {
    assertThat(Run.withInput(everyHeader(), "packets", "--src", source, "-").lines())
        .hasSize(packets);
  }

  @ParameterizedTest
  @CsvSource({
    "nfs3, cm, REQ",
    "nfs3, rpc, xid=",
    "rmpp, mad, RMPP",
    "ucx-ud-1.22, ucx, CREQ",
    "rc-mixed-lossy, arrival, retransmitted"
  })
  void showsTheUpperHeaders(String capture, String field, String word) {
    Run json = Run.of("packets", "--json", Samples.recorded(capture)).ok();
    assertThat(json.objects()).anyMatch(packet -> packet.path(field).asText().contains(word));
    Run text = Run.of("packets", Samples.recorded(capture)).ok();
    assertThat(text.lines()).hasSameSizeAs(json.lines()).anyMatch(line -> line.contains(word));
  }

  @Test
  void showsIpoib() {
    assertThat(Run.of("packets", Samples.thirdParty("ipoib-linktype242")).ok().lines())
        .hasSize(30)
        .allMatch(line -> line.contains("IPoIB"));
    assertThat(Run.of("packets", Samples.thirdParty("ib-native-erf")).ok().lines())
        .hasSize(43)
        .anyMatch(line -> line.contains("IPoIB"));
  }

  @Test
  void namesAFrameThatCannotBeDecoded() throws IOException {
    assertThat(Run.withInput(Edits.snapped("ud", 48), "packets", "--json", "-").objects())
        .hasSize(20)
        .allMatch(frame -> frame.get("undecoded").asText().equals("cut-in-headers"));
  }
}
