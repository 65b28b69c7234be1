package io.restitch.examples.rdmadump;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MessagesTest {
  private static final Path NFS = Samples.recorded("nfs3");
  private static final Path WRAP = Samples.recorded("rc-send-wrap");

  private static String row(JsonNode message) {
    assertThat(message.get("complete").booleanValue()).isTrue();
    return String.join(
        "\t",
        message.get("kind").textValue(),
        message.get("length").toString(),
        message.get("sha256").textValue());
  }

  private static List<JsonNode> messages(byte[] capture, String... options) {
    Object[] args = Arrays.copyOf(options, options.length + 3, Object[].class);
    System.arraycopy(new Object[] {"messages", "--json", "-"}, 0, args, options.length, 3);
    Run run = Run.withInput(capture, args);
    assertThat(run.status()).isZero();
    return run.objects();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rc-send-wrap",
        "rc-send-reordered",
        "rc-mixed-ipv6",
        "rc-mixed-lossy",
        "rc-any-interface",
        "uc-mixed",
        "ud",
        "rmpp",
        "rmpp-lossy"
      })
  void yieldsExactlyWhatTheReceiverGot(String capture) throws IOException {
    List<JsonNode> lines = Run.of("messages", "--json", Samples.recorded(capture)).ok().objects();
    assertThat(lines)
        .allMatch(line -> line.get("frame").isNumber() && line.get("src").isTextual())
        .allMatch(line -> line.get("qp").isNumber() && line.get("psn").isNumber())
        .filteredOn(line -> !line.get("kind").textValue().equals("mad"))
        .map(MessagesTest::row)
        .containsExactlyInAnyOrderElementsOf(Samples.expectedRows(capture));
  }

  @ParameterizedTest
  @ValueSource(strings = {"nfs3", "nfs42", "nfs3-lossy"})
  void eachNfsPayloadIsInExactlyOneRpc(String capture) throws IOException {
    List<byte[]> rpcs =
        messages(Edits.bytes(capture), "--kind", "rpc", "--payload").stream()
            .filter(line -> line.has("payload"))
            .map(line -> HexFormat.of().parseHex(line.get("payload").textValue()))
            .toList();
    for (String row : Samples.expectedRows(capture)) {
      assertThat(rpcs).filteredOn(rpc -> holds(rpc, row)).as(row).hasSize(1);
    }
  }

  /** File data is an XDR opaque: a length word, then that many bytes. */
  private static boolean holds(byte[] rpc, String row) {
    String[] cells = row.split("\t", -1);
    int length = Integer.parseInt(cells[1]);
    for (int at = 4; at + length <= rpc.length; at += 4) {
      if (ByteBuffer.wrap(rpc).getInt(at - 4) == length
          && Samples.row(cells[0], Arrays.copyOfRange(rpc, at, at + length)).equals(row)) {
        return true;
      }
    }
    return false;
  }

  @ParameterizedTest
  @CsvSource({
    "ucx-ud-1.13, 80",
    "ucx-ud-1.22, 80",
    "ucx-ud-1.22-lossy, 101",
    "ucx-ud-1.13-unanswered, 0"
  })
  void eachUcxMessageComesOnce(String capture, int count) throws IOException {
    assertThat(messages(Edits.bytes(capture), "--kind", "ucx"))
        .filteredOn(line -> line.has("sha256"))
        .hasSize(count);
  }

  @Test
  void namesTheHandshakeAndTheProcedures() {
    assertThat(Run.of("messages", "--kind", "cm,rpc", NFS).ok().out())
        .contains("REQ", "REP", "RTU", "type=call", "name=WRITE", "name=READ", "latencyNs=")
        .doesNotContain(" send ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rc-mixed-lossy", "nfs3", "rmpp-lossy"})
  void gzipAndVlanTagsChangeNothing(String capture) throws IOException {
    List<JsonNode> plain = messages(Edits.bytes(capture));
    assertThat(messages(Edits.gzipped(Edits.bytes(capture)))).isEqualTo(plain);
    assertThat(messages(Edits.vlanTagged(capture))).isEqualTo(plain);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rc-mixed-ipv6", "nfs3", "rmpp", "ucx-ud-1.22"})
  void aSnapLengthLosesBytesButNoMessage(String capture) throws IOException {
    List<JsonNode> whole = messages(Edits.bytes(capture), "--payload");
    List<JsonNode> cut = messages(Edits.snapped(capture, 256), "--payload");
    assertThat(cut).hasSameSizeAs(whole).anyMatch(line -> line.has("captured"));
    for (int i = 0; i < cut.size(); i++) {
      JsonNode line = cut.get(i);
      assertThat(line.get("length")).isEqualTo(whole.get(i).get("length"));
      assertThat(line.get("complete").booleanValue()).isTrue();
      assertThat(line.has("sha256")).isNotEqualTo(line.has("captured"));
      assertThat(whole.get(i).get("payload").textValue()).startsWith(line.get("payload").asText());
    }
  }

  @Test
  void everyRpcThatACutHeaderHidesIsOwnedUpTo() throws IOException {
    int all = messages(Edits.bytes("nfs3"), "--kind", "rpc").size();
    assertThat(messages(Edits.snapped("nfs3", 128), "--kind", "rpc")).hasSize(all);
    byte[] hidden =
        Edits.edited(
            "nfs3",
            (n, frame) -> n > 20 ? Arrays.copyOf(frame, Math.min(frame.length, 76)) : frame);
    Run cut = Run.withInput(hidden, "messages", "--kind", "rpc", "-");
    assertThat(cut.err()).contains("Unreadable: " + (all - cut.lines().size()) + " RPC messages");
  }

  @Test
  void aLostPacketIsNamed() throws IOException {
    JsonNode middle = firstPacket("RC_SEND_MIDDLE");
    assertThat(without(middle))
        .singleElement()
        .satisfies(
            line -> {
              assertThat(line.get("kind").textValue()).isEqualTo("send");
              assertThat(line.get("reason").textValue()).isEqualTo("closed");
              assertThat(line.get("missing")).hasToString("[[%1$s,%1$s]]", middle.get("psn"));
              assertThat(line.has("sha256")).isFalse();
            });
  }

  @Test
  void aMessageOfWhichNothingCameIsAGap() throws IOException {
    JsonNode only = firstPacket("RC_SEND_ONLY");
    assertThat(without(only))
        .singleElement()
        .matches(line -> line.get("kind").textValue().equals("gap"))
        .matches(line -> line.get("psn").equals(only.get("psn")));
  }

  private static JsonNode firstPacket(String opcode) {
    return Run.of("packets", "--json", WRAP).objects().stream()
        .skip(10)
        .filter(packet -> packet.get("opcode").textValue().equals(opcode))
        .findFirst()
        .orElseThrow();
  }

  private static List<JsonNode> without(JsonNode packet) throws IOException {
    long lost = packet.get("frame").longValue();
    return messages(Edits.edited("rc-send-wrap", (number, frame) -> number == lost ? null : frame))
        .stream()
        .filter(line -> !line.get("complete").booleanValue())
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"nfs3-lossy", "rc-mixed-lossy"})
  void filtersChooseLinesAndChangeNone(String name) throws IOException {
    byte[] capture = Edits.bytes(name);
    List<JsonNode> all = messages(capture);
    JsonNode last = all.get(all.size() / 2);
    String src = last.get("src").textValue();
    String qp = "0x" + Integer.toHexString(last.get("qp").intValue());
    assertThat(messages(capture, "--src", src, "--qp", qp + ",9999"))
        .isEqualTo(
            all.stream()
                .filter(m -> m.get("src").equals(last.get("src")))
                .filter(m -> m.get("qp").equals(last.get("qp")))
                .toList());
    assertThat(messages(capture, "--dst", src))
        .isEqualTo(all.stream().filter(m -> m.get("dst").equals(last.get("src"))).toList());
    assertThat(messages(capture, "--host", src)).isEqualTo(all);
    assertThat(messages(capture, "--host", "2001:db8::99,lid:4")).isEmpty();
  }

  @Test
  void extractsEachPayload(@TempDir Path temporary) throws IOException {
    Path folder = temporary.resolve("new/folder");
    List<JsonNode> lines = Run.of("messages", "--json", "--extract", folder, NFS).ok().objects();
    assertThat(folder.toFile().list()).hasSameSizeAs(lines);
    for (JsonNode line : lines) {
      byte[] bytes = Files.readAllBytes(folder.resolve(line.get("file").textValue()));
      assertThat(Samples.row(line.get("kind").textValue(), bytes)).isEqualTo(row(line));
    }
  }

  @Test
  void extractionOverwritesNothingAndFollowsNoLink(@TempDir Path temporary) throws IOException {
    Path folder = temporary.resolve("out");
    JsonNode first = Run.of("messages", "--json", "--extract", folder, WRAP).objects().getFirst();
    Path file = folder.resolve(first.get("file").textValue());
    Files.writeString(file, "mine");
    Run again = Run.of("messages", "--json", "--extract", folder, WRAP);
    assertThat(again.status()).isOne();
    assertThat(again.err()).contains(file + ": a file of that name exists");
    assertThat(again.object().has("file")).isFalse();
    assertThat(file).hasContent("mine");

    Files.delete(file);
    Files.createSymbolicLink(file, temporary.resolve("outside"));
    assertThat(Run.of("messages", "--extract", folder, WRAP).status()).isOne();
    assertThat(temporary.resolve("outside")).doesNotExist();
  }
}
