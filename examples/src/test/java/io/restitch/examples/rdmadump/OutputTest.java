package io.restitch.examples.rdmadump;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import org.junit.jupiter.api.Test;

class OutputTest {
  private final ByteArrayOutputStream written = new ByteArrayOutputStream();
  private final Output out = new Output(written);

  @Test
  void textCannotSteerATerminalOrForgeALine() {
    out.line("a\033[2J\nb\177" + (char) 0x9b + (char) 0x202e + "~ ");
    out.flush();
    assertThat(written.toString(UTF_8)).isEqualTo("a\\u001b[2J\\u000ab\\u007f\\u009b\\u202e~ \n");
  }

  @Test
  void aLineMayBeLongerThanTheBuffer() {
    out.line("x".repeat(200_000) + "\t" + "y".repeat(70_000));
    out.flush();
    assertThat(written.toString(UTF_8))
        .isEqualTo("x".repeat(200_000) + "\\u0009" + "y".repeat(70_000) + "\n");
  }
}
