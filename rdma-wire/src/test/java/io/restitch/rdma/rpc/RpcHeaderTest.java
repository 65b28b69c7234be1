package io.restitch.rdma.rpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.restitch.rdma.rpc.RpcHeader.Proc;
import io.restitch.rdma.rpc.RpcHeader.Result;
import io.restitch.testing.Allocation;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class RpcHeaderTest {
  private static final String EVERY_LIST =
      "0000002a 00000001 00000020 00000000"
          + " 00000001 00000080 00000011 00000800 0000000100002000"
          + " 00000001 00000080 00000012 ffffffff 8000000000000000 00000000"
          + " 00000001 00000000"
          + " 00000001 00000002 00000021 00001000 0000000000004000 00000022 00000004 0000000000000008"
          + " 00000000 00000001 00000001 00000031 00002000 0000000000009000";

  private final RpcHeader header = new RpcHeader();
  private final byte[] written = new byte[256];
  private final RpcHeaderWriter writer =
      new RpcHeaderWriter().wrap(MemorySegment.ofArray(written).fill((byte) 0x55), 0);

  @Test
  void readsEveryList() {
    assertThat(wrap(EVERY_LIST + " 0000002a")).isEqualTo(Result.OK);
    assertThat(header.encodedLength()).isEqualTo(bytes(EVERY_LIST).length);
    assertThat(header.writeChunk(1).totalLength()).isEqualTo(4100);
    assertThat(header)
        .hasToString(
            "MSG xid=0x0000002a credits=32"
                + " read=[0x00000011:0x100002000+2048@128,0x00000012:0x8000000000000000+4294967295@128]"
                + " write=[] write=[0x00000021:0x4000+4096,0x00000022:0x8+4]"
                + " reply=[0x00000031:0x9000+8192]");
  }

  @Test
  void writesEveryList() {
    assertWritten(writeEveryList(), EVERY_LIST);
  }

  @Test
  void listsThatAreLeftOutAreEmpty() {
    assertWritten(
        writer.msg(7, 1).end(), "00000007 00000001 00000001 00000000 00000000 00000000 00000000");
    assertWritten(
        writer.nomsg(7, 1).replyChunk().end(),
        "00000007 00000001 00000001 00000001 00000000 00000000 00000001 00000000");
    assertWritten(
        writer.msg(7, 1).writeChunk().end(),
        "00000007 00000001 00000001 00000000 00000000 00000001 00000000 00000000 00000000");
  }

  @Test
  void everyPrefixIsTruncated() {
    byte[] whole = bytes(EVERY_LIST);
    for (int length = 0; length < whole.length; length++) {
      assertThat(header.wrap(MemorySegment.ofArray(Arrays.copyOf(whole, length)), 0, length))
          .isEqualTo(Result.TRUNCATED);
    }
  }

  @Test
  void hugeCountsAreBoundedByTheBytesPresent() {
    for (String count : new String[] {"80000000", "ffffffff", "10000000"}) {
      String start = "00000001 00000001 00000001 00000000 00000000 ";
      String rest = count + "00".repeat(64);
      assertThat(wrap(start + "00000001" + rest)).isEqualTo(Result.TRUNCATED);
      assertThat(wrap(start + "00000000 00000001" + rest)).isEqualTo(Result.TRUNCATED);
    }
  }

  @Test
  void theListsHaveALimit() {
    var buffer = MemorySegment.ofArray(new byte[RpcHeader.MAX_LENGTH + 100]);
    for (int chunks : new int[] {(RpcHeader.MAX_LENGTH - 28) / 8, RpcHeader.MAX_LENGTH / 8}) {
      writer.wrap(buffer, 0).msg(1, 1);
      for (int i = 0; i < chunks; i++) {
        writer.writeChunk();
      }
      int length = writer.end();

      assertThat(header.wrap(buffer, 0, length))
          .isEqualTo(length > RpcHeader.MAX_LENGTH ? Result.TOO_LONG : Result.OK);
    }
  }

  @Test
  void refusesWhatIsNotAHeader() {
    String empty = " 00000000".repeat(3);
    String msg = "00000001 00000001 00000001 00000000 ";
    assertThat(wrap("00000001 00000002 00000001 00000000" + empty)).isEqualTo(Result.BAD_VERSION);
    assertThat(wrap("00000001 00000001 00000001 00000005" + empty)).isEqualTo(Result.BAD_PROC);
    assertThat(wrap("00000001 00000001 00000001 80000000" + empty)).isEqualTo(Result.BAD_PROC);
    assertThat(wrap("00000001 00000001 00000001 00000004" + empty)).isEqualTo(Result.BAD_PROC);
    assertThat(wrap("00000001 00000001 00000001 00000001" + empty)).isEqualTo(Result.BAD_LIST);
    assertThat(wrap(msg + "00000002" + empty)).isEqualTo(Result.BAD_LIST);
    assertThat(wrap(msg + "00000000 00000002" + empty)).isEqualTo(Result.BAD_LIST);
    assertThat(wrap(msg + "00000000 00000000 00000002" + empty)).isEqualTo(Result.BAD_LIST);
    assertThat(wrap(msg + "00000001 00000002" + empty.repeat(3))).isEqualTo(Result.BAD_LIST);
  }

  @Test
  void errorsGoBothWays() {
    String chunk = "00000009 00000001 00000004 00000004 00000002";
    assertWritten(writer.chunkError(9, 4), chunk);
    assertThat(wrap(chunk)).isEqualTo(Result.OK);
    assertThat(header).hasToString("ERROR xid=0x00000009 credits=4 ERR_CHUNK");

    String version = "00000009 00000007 00000004 00000004 00000001 00000001 00000002";
    assertWritten(writer.versionError(9, 7, 4, 1, 2), version);
    assertThat(wrap(version)).isEqualTo(Result.OK);
    assertThat(header.version()).isEqualTo(7);
    assertThat(header).hasToString("ERROR xid=0x00000009 credits=4 ERR_VERS low=1 high=2");
    assertThat(wrap(version.substring(0, 53))).isEqualTo(Result.TRUNCATED);
  }

  @Test
  void readsTheRetiredProcs() {
    wrap(EVERY_LIST);
    assertThat(wrap("00000009 00000001 00000004 00000003")).isEqualTo(Result.OK);
    assertThat(header).hasToString("DONE xid=0x00000009 credits=4");

    assertThat(wrap("00000009 00000001 00000004 00000002 00001000 00000400" + "00".repeat(12)))
        .isEqualTo(Result.OK);
    assertThat(header.proc()).isEqualTo(Proc.MSGP);
    assertThat(header.encodedLength()).isEqualTo(36);
    assertThat(header).hasToString("MSGP xid=0x00000009 credits=4 align=4096 thresh=1024");
  }

  @Test
  void padIsNotCountedIntoAReturnedWriteChunk() {
    var call = MemorySegment.ofArray(new byte[128]);
    var offer = new RpcHeaderWriter().wrap(call, 0).msg(1, 1).writeChunk();
    header.wrap(call, 0, offer.segment(1, 4096, 0).segment(2, 4096, 0).segment(3, 4, 0).end());

    int length = writer.msg(1, 1).writeChunk().returned(header.writeChunk(0), 4099).end();

    header.wrap(MemorySegment.ofArray(written), 0, length);
    assertThat(header.writeChunk(0))
        .hasToString("[0x00000001:0x0+4096,0x00000002:0x0+3,0x00000003:0x0+0]");
  }

  @Test
  void stepsOutOfOrderThrow() {
    assertThatIllegalStateException().isThrownBy(writer::end);
    assertThatIllegalStateException().isThrownBy(() -> writer.msg(1, 1).segment(1, 1, 1));
    assertThatIllegalStateException().isThrownBy(() -> writer.msg(1, 1).replyChunk().writeChunk());
    assertThatIllegalStateException()
        .isThrownBy(() -> writer.msg(1, 1).writeChunk().readSegment(0, 1, 1, 1));
    assertThatIllegalArgumentException().isThrownBy(() -> writer.msg(1, 1).readSegment(2, 1, 1, 1));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> writer.msg(1, 1).readSegment(0, 1, 1L << 32, 1));
  }

  @Test
  void makesNoGarbage() {
    var buffer = MemorySegment.ofArray(written);
    Runnable both =
        () -> {
          header.wrap(buffer, 0, writeEveryList());
          header.writeChunk(1).totalLength();
        };
    assertThat(Allocation.onceWarm(both)).isZero();
  }

  private int writeEveryList() {
    writer.msg(42, 32);
    writer.readSegment(128, 0x11, 2048, 0x1_0000_2000L);
    writer.readSegment(128, 0x12, 0xFFFF_FFFFL, Long.MIN_VALUE);
    writer.writeChunk().writeChunk().segment(0x21, 4096, 0x4000).segment(0x22, 4, 8);
    return writer.replyChunk().segment(0x31, 8192, 0x9000).end();
  }

  private void assertWritten(int length, String hex) {
    assertThat(Arrays.copyOf(written, length)).isEqualTo(bytes(hex));
  }

  private Result wrap(String hex) {
    byte[] bytes = bytes("ffffff" + hex);
    return header.wrap(MemorySegment.ofArray(bytes), 3, bytes.length - 3);
  }

  private static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex.replace(" ", ""));
  }
}
