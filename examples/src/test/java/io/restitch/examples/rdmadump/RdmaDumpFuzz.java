package io.restitch.examples.rdmadump;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Any bytes as a capture, through all the trackers at once: the tool ends by itself, prints only
 * what it promises, and its commands agree on what the capture holds.
 */
public final class RdmaDumpFuzz {
  private static final String[] COMMON = {"--no-icrc", "-"};

  private RdmaDumpFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) {
    run(input, "summary");
    List<JsonNode> summary = run(input, "summary", "--json").objects();
    List<JsonNode> packets = lines(input, "packets");
    List<JsonNode> messages = lines(input, "messages");
    assertThat(summary).hasSizeLessThan(2);
    for (JsonNode totals : summary) {
      assertThat(packets).filteredOn(line -> line.has("bth")).hasSize(count(totals, "packets"));
      assertThat(messages)
          .filteredOn(line -> line.get("kind").asText().matches("send|write|read|gap"))
          .hasSize(count(totals, "messages") + count(totals, "incomplete"));
    }
    for (JsonNode line : messages) {
      boolean complete = line.get("complete").booleanValue();
      assertThat(line.has("sha256") || line.has("captured")).as("%s", line).isEqualTo(complete);
      assertThat(line.has("reason") && line.has("missing")).as("%s", line).isNotEqualTo(complete);
      assertThat(line.get("length").longValue()).as("%s", line).isNotNegative();
    }
  }

  private static int count(JsonNode totals, String field) {
    return totals.get(field).intValue();
  }

  private static List<JsonNode> lines(byte[] input, String command) {
    List<JsonNode> objects = run(input, command, "--json").objects();
    assertThat(run(input, command).lines()).hasSameSizeAs(objects);
    return objects;
  }

  private static Run run(byte[] input, String... call) {
    Run run = Run.withInput(input, Stream.of(call, COMMON).flatMap(Stream::of).toArray());
    assertThat(run.status()).isBetween(0, 1);
    assertThat(run.err()).doesNotContain("fault of its own", "out of memory");
    assertThat(run.out().chars().allMatch(c -> c == '\n' || (c >= ' ' && c <= '~'))).isTrue();
    return run;
  }

  public static List<byte[]> seeds() throws IOException {
    var seeds = new ArrayList<byte[]>();
    for (String name : List.of("nfs3", "nfs42", "rmpp", "ucx-ud-1.22", "rc-mixed-lossy", "ud")) {
      seeds.add(Edits.edited(name, (number, frame) -> number <= 16 ? frame : null));
    }
    return seeds;
  }
}
