package io.restitch.rdma.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "::",
        "::1",
        "fe80::",
        "fe80::ff:fe00:2",
        "2001:db8:0:1:1:1:1:1",
        "2001:0:0:1::1",
        "2001:db8::1:0:0:1",
        "192.0.2.255"
      })
  void aGidPrintsInTheShortestForm(String text) {
    InetAddress address = InetAddress.ofLiteral(text);

    assertThat(Gid.of(address)).hasToString(text);
    assertThat(Gid.of(address).toInetAddress()).isEqualTo(address);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 0xF, 0x10, 0xFFFF_FFFFL, Long.MAX_VALUE, Long.MIN_VALUE, -1})
  void hexIsUnsignedAndHasNoLeadingZeros(long value) {
    assertThat(Hex.append(new StringBuilder(), value)).hasToString("0x" + Long.toHexString(value));
  }

  @Test
  void bytesCannotBeChangedFromOutside() {
    byte[] array = {1, 2};
    Bytes bytes = Bytes.of(array);

    array[0] = 9;
    bytes.toArray()[0] = 9;
    bytes.toSegment().set(ValueLayout.JAVA_BYTE, 0, (byte) 9);

    assertThat(bytes).hasToString("0102").isEqualTo(Bytes.of(new byte[] {1, 2}));
  }

  @Test
  void paddingAddsZerosAndNeverCuts() {
    Bytes bytes = Bytes.of(new byte[] {1, 2});

    assertThat(bytes.paddedTo(4).from(1)).hasToString("020000");
    assertThatIllegalArgumentException().isThrownBy(() -> bytes.paddedTo(1));
  }
}
