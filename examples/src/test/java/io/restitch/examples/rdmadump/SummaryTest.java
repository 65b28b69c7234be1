package io.restitch.examples.rdmadump;

import static io.restitch.examples.rdmadump.Traffic.A;
import static io.restitch.examples.rdmadump.Traffic.B;
import static io.restitch.examples.rdmadump.Traffic.DATA;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.restitch.rdma.transport.Aeth;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SummaryTest {
  private static JsonNode summary(byte[] capture) {
    return Run.withInput(capture, "--json", "-").ok().object();
  }

  private static byte[] troubled() throws IOException {
    return Traffic.capture(
        traffic -> {
          PacketWriter sender = traffic.writer(A, B, 17);
          PacketWriter receiver = traffic.writer(B, A, 18);
          traffic.lose(1, 1);
          sender.send(DATA, 0, 3000);
          receiver.acknowledge(1, Aeth.NAK_SEQUENCE_ERROR);
          sender.psn(0).send(DATA, 0, 3000);
          receiver.cnp();
          traffic.lose(1, 1);
          sender.send(DATA, 0, 3000);
        });
  }

  @Test
  void printsARowAFlowAndSaysWhatIsWrong() throws IOException {
    List<String> lines = Run.withInput(troubled(), "-").ok().lines();
    assertThat(lines.stream().map(line -> line.replaceAll(" +", " ")))
        .startsWith(
            "source destination qp type packets messages bytes incomplete gaps retrans reordered"
                + " NAKs CNPs badICRC",
            "192.0.2.1 192.0.2.2 17 RC 7 1 3000 1 0 2 1 0 0 0",
            "192.0.2.2 192.0.2.1 18 RC 2 0 0 0 0 0 0 1 1 0",
            "total 9 1 3000 1 0 2 1 1 1 0");
    assertThat(lines.subList(0, 4)).allMatch(line -> line.length() == lines.getFirst().length());
    assertThat(String.join("\n", lines))
        .contains("Loss: 1 message ", "Retransmission: 2 packets (22%)", "Reordering: 1 packet ")
        .contains("NAKs: 1 time ", "Congestion: 1 ")
        .doesNotContain("Nothing is wrong");
  }

  @Test
  void aFilterLeavesTheFramesAndChoosesTheRest() throws IOException {
    JsonNode summary = Run.withInput(troubled(), "--json", "--qp", "18", "-").ok().object();
    assertThat(summary.get("frames").intValue()).isEqualTo(9);
    assertThat(summary.get("packets").intValue()).isEqualTo(2);
    assertThat(summary.get("flows")).singleElement().matches(f -> f.get("naks").intValue() == 1);
    assertThat(Run.withInput(troubled(), "--qp", "19", "-").out()).contains("matches the filter");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rc-send-wrap", "rc-send-reordered", "rc-mixed-lossy", "uc-mixed", "ud"})
  void countsWhatTheReceiverGot(String capture) throws IOException {
    JsonNode summary = summary(Edits.bytes(capture));
    assertThat(summary.get("messages").intValue()).isEqualTo(Samples.expectedRows(capture).size());
    assertThat(summary.get("packets")).isEqualTo(summary.get("frames"));
    assertThat(summary.get("incomplete")).hasToString("0");
    assertThat(summary.get("badIcrc")).hasToString("0");
    assertThat(summary.get("duplicates").intValue() > 0)
        .isEqualTo(capture.matches(".*(lossy|reordered)"));
    assertThat(summary.get("flows")).hasSize(summary.get("flowCount").intValue());
  }

  @ParameterizedTest
  @CsvSource({"rxe-rping, 30", "rxe-rdma-cm, 37", "rxe-rdma-read-bw, 5", "hexdump-rocev1, 1"})
  void countsOtherPeoplesCaptures(String capture, int messages) {
    JsonNode summary = Run.of("--json", Samples.thirdParty(capture)).ok().object();
    assertThat(summary.get("messages").intValue()).isEqualTo(messages);
    assertThat(summary.get("incomplete").intValue()).isZero();
    assertThat(summary.get("rpc").get("calls").intValue()).isZero();
  }

  @Test
  void aBadIcrcIsLeftOutUnlessTheCheckIsOff() throws IOException {
    byte[] capture = Edits.bytes("ud");
    capture[capture.length - 1] ^= 1;
    assertThat(summary(capture).get("badIcrc").intValue()).isOne();
    assertThat(summary(capture).get("messages").intValue()).isEqualTo(19);
    assertThat(Run.withInput(capture, "-").out()).contains("Bad ICRCs: 1 packet ");
    assertThat(Run.withInput(capture, "messages", "-").err()).contains("Bad ICRCs: 1 packet ");
    assertThat(Run.withInput(capture, "messages", "--no-icrc", "-").ok().lines()).hasSize(20);
  }

  @Test
  void saysWhenPacketsAreCut() throws IOException {
    assertThat(Run.withInput(Edits.snapped("rc-send-wrap", 96), "-").ok().out())
        .contains("Cut packets: ")
        .doesNotContain("Loss", "Bad ICRCs");
    assertThat(Run.withInput(Edits.snapped("rc-send-wrap", 48), "-").ok().out())
        .contains("Cut headers: ");
  }

  @Test
  void saysWhenNothingIsWrongOrNothingIsRdma() throws IOException {
    assertThat(Run.of(Samples.recorded("rc-send-wrap")).out()).contains("Nothing is wrong");
    assertThat(Run.of(Samples.recorded("dapl-scm")).ok().out()).contains("No RDMA packets");
    assertThat(Run.of("packets", Samples.recorded("dapl-scm")).err()).contains("No RDMA packets");
    assertThat(summary(Edits.bytes("dapl-scm")).get("flows")).isEmpty();
    assertThat(Run.withInput(Traffic.capture(_ -> {}), "-").ok().out()).contains("no frames");
  }

  @Test
  void totalsTheUpperProtocols() throws IOException {
    JsonNode nfs = summary(Edits.bytes("nfs3"));
    assertThat(nfs.get("cm").get("connections").intValue()).isPositive();
    assertThat(nfs.get("rpc").get("replies").intValue())
        .isEqualTo(nfs.get("rpc").get("calls").intValue())
        .isEqualTo(nfs.get("latency").valueStream().mapToInt(p -> p.get("replies").asInt()).sum());
    assertThat(Run.of(Samples.recorded("nfs3")).out()).contains("RPC latency", "NFSv3 WRITE");
    assertThat(summary(Edits.bytes("rmpp-lossy")).get("mad").get("transfers").intValue())
        .isEqualTo(Samples.expectedRows("rmpp-lossy").size());
    assertThat(summary(Edits.bytes("ucx-ud-1.22-lossy")).get("ucx").get("messages").intValue())
        .isEqualTo(101);
    assertThat(Run.of(Samples.recorded("ucx-ud-1.13-unanswered")).out())
        .contains("29 requests without any answer")
        .doesNotContain("Nothing is wrong");
  }

  @Test
  void saysWhenReadsPileUpWithoutAnswers() throws IOException {
    byte[] capture =
        Traffic.capture(
            traffic -> {
              PacketWriter writer = traffic.writer(A, B, 17);
              for (int read = 0; read < 2000; read++) {
                writer.readRequest(0, 1, 8);
              }
            });
    assertThat(summary(capture).get("forgottenReads").intValue()).isPositive();
    assertThat(Run.withInput(capture, "-").out()).contains("Unanswered READs: ");
  }

  @Test
  void everyFlowOfManyHasItsRow() throws IOException {
    byte[] capture =
        Traffic.capture(
            traffic -> {
              PacketWriter writer = traffic.writer(A, B, 2);
              for (int qp = 2; qp < 10_002; qp++) {
                writer.destQp(qp).send(DATA, 0, 1);
              }
            });
    assertThat(summary(capture).get("flows")).hasSize(10_000);
    assertThat(
            Run.withInput(capture, "-").lines().stream().filter(l -> l.startsWith("192")).count())
        .isEqualTo(10_000);
  }
}
