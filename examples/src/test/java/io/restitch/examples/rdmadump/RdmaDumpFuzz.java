package io.restitch.examples.rdmadump;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Any bytes as a capture: the tool ends by itself, and prints only what it promises. */
public final class RdmaDumpFuzz {
  private static final List<String> CALLS =
      List.of(
          "summary", "summary --json", "packets", "packets --json", "messages", "messages --json");

  private RdmaDumpFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) {
    for (String call : CALLS) {
      Run run = Run.withInput(input, (Object[]) (call + " --no-icrc -").split(" ", -1));
      assertThat(run.status()).isBetween(0, 1);
      assertThat(run.err()).doesNotContain("fault of its own", "out of memory");
      assertThat(run.out().chars().allMatch(c -> c == '\n' || (c >= ' ' && c <= '~'))).isTrue();
      if (call.endsWith("--json")) {
        assertThat(run.objects()).allMatch(line -> line.isObject());
      }
    }
  }

  public static List<byte[]> seeds() throws IOException {
    var seeds = new ArrayList<byte[]>();
    for (String name : List.of("nfs3", "nfs42", "rmpp", "ucx-ud-1.22", "rc-mixed-lossy", "ud")) {
      seeds.add(Edits.edited(name, (number, frame) -> number <= 16 ? frame : null));
    }
    return seeds;
  }
}
