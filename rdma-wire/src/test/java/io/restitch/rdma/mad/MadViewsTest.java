package io.restitch.rdma.mad;

import static io.restitch.rdma.mad.Mads.VENDOR;
import static io.restitch.rdma.mad.Mads.segments;
import static io.restitch.rdma.mad.Mads.single;
import static io.restitch.rdma.mad.Mads.transfer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.restitch.rdma.value.Gid;
import io.restitch.testing.Allocation;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** tshark decodes the literal SMPs and records to the same fields, with D left in the status. */
class MadViewsTest {
  private static final String PATH =
      "1122334455667788 fe800000000000000000000000000002 fe800000000000000000000000000001"
          + "0009 0004 8abcde40 05 83 ffff 1237 84 50 d2 06 000000000000";
  private static final String NODE =
      "0009 0000 01 01 02 24 0102030405060708 1112131415161718 2122232425262728"
          + "0080 cb20 000000a1 03 0002c9 6c656166";

  private final byte[] bytes = new byte[3 + 256];
  private final MemorySegment buffer = Mads.of(bytes).fill((byte) 0xEE);

  private static byte[] hex(String text, int length) {
    return Arrays.copyOf(HexFormat.of().parseHex(text.replace(" ", "")), length);
  }

  private byte[] written(int length) {
    assertThat(Arrays.copyOf(bytes, 3)).containsOnly(0xEE);
    assertThat(Arrays.copyOfRange(bytes, 3 + length, bytes.length)).doesNotContain(0);
    return Arrays.copyOfRange(bytes, 3, 3 + length);
  }

  private MadHeaderWriter header(int mgmtClass, int method, int attribute) {
    return new MadHeaderWriter()
        .wrap(buffer, 3)
        .mgmtClass(mgmtClass)
        .classVersion(1)
        .method(method)
        .tid(42)
        .attributeId(attribute);
  }

  private String printed(int length) {
    return new MadPrinter().appendTo(new StringBuilder(), buffer, 3, length).toString();
  }

  @Test
  void commonHeader() {
    header(4, 0x81, 0x12).status(0x1C).classSpecific(0xBEEF).attributeModifier(0x80000001);
    assertThat(written(24))
        .isEqualTo(hex("01040181 001c beef 000000000000002a 0012 0000 80000001", 24));
    var header = Mads.header(written(24));
    assertThat(List.of(header.baseVersion(), header.classVersion(), header.classSpecific()))
        .containsExactly(1, 1, 0xBEEF);
    assertThat(printed(24))
        .isEqualTo("PerfMgt GetResp PortCounters tid=0x2a modifier=0x80000001 status=0x001c");
    assertThat(printed(23)).isEqualTo("MAD cut to 23 bytes");
  }

  @Test
  void whatCountsAsAResponse() {
    byte[] baseboard = single(MgmtClass.BASEBOARD, MadMethod.SEND, 1);
    assertThat(Mads.header(baseboard).isResponse()).isFalse();
    baseboard[23] = 1;
    assertThat(Mads.header(baseboard).isResponse()).isTrue();
    assertThat(
            IntStream.of(0x01, 0x05, 0x07, 0x81)
                .mapToObj(m -> Mads.header(single(3, m, 1)).isResponse()))
        .containsExactly(false, false, true, true);
  }

  @Test
  void dataOffsetsAndRmppByClass() {
    int[] classes = {0x03, 0x06, 0x10, 0x12, 0x30, 0x4F, 0x01, 0x81, 0x04, 0x07, 0x09, 0x2F, 0x50};
    assertThat(IntStream.of(classes).map(MgmtClass::dataOffset))
        .containsExactly(56, 64, 64, 64, 40, 40, 64, 64, 64, 24, 24, 24, 24);
    assertThat(IntStream.of(classes).map(MgmtClass::dataLength))
        .containsExactly(200, 192, 192, 192, 216, 216, 64, 64, 192, 232, 232, 232, 232);
    assertThat(IntStream.of(classes).filter(MgmtClass::usesRmpp))
        .containsExactly(0x03, 0x06, 0x10, 0x12, 0x30, 0x4F);
  }

  @Test
  void namesDependOnTheClass() {
    assertThat(
            List.of(
                MadNames.attribute(1, 0x11),
                MadNames.attribute(3, 0x11),
                MadNames.attribute(0x34, 1),
                MadNames.method(3, 0x12),
                MadNames.method(4, 0x12),
                MadNames.mgmtClass(0x09),
                MadNames.mgmtClass(0xEE)))
        .containsExactly(
            "NodeInfo", "NodeRecord", "ClassPortInfo", "GetTable", "0x12", "Vendor0x09", "0xee");
  }

  @Test
  void lidRoutedSmp() {
    header(1, 1, 0x15);
    new LidRoutedSmpWriter().wrap(buffer, 3).mKey(0xABCD).data(Mads.of(new byte[] {9}), 0, 1);
    byte[] expected =
        hex("01010101 00000000 000000000000002a 0015 0000 00000000 000000000000abcd", 256);
    expected[64] = 9;
    assertThat(written(256)).isEqualTo(expected);
    var smp = new LidRoutedSmp();
    assertThat(smp.wrap(buffer, 3, 256)).isTrue();
    assertThat(smp.dataOffset()).isEqualTo(3 + 64);
    assertThat(printed(256)).isEqualTo("SMP Get PortInfo tid=0x2a mKey=0xabcd");
  }

  @Test
  void directedSmp() {
    header(0x81, 0x81, 0x11);
    new DirectedSmpWriter()
        .wrap(buffer, 3)
        .returning(true)
        .status(0x1C)
        .hopPointer(1)
        .hopCount(2)
        .mKey(5)
        .drSlid(0xFFFF)
        .drDlid(7)
        .initialPath(1, 1)
        .initialPath(2, 3)
        .returnPath(2, 8);
    byte[] expected =
        hex(
            "01810181 801c 01 02 000000000000002a 0011 0000 00000000 0000000000000005 ffff 0007",
            256);
    expected[129] = 1;
    expected[130] = 3;
    expected[194] = 8;
    assertThat(written(256)).isEqualTo(expected);
    var smp = new DirectedSmp();
    smp.wrap(buffer, 3, 256);
    assertThat(List.of(smp.status(), smp.returnPath(2))).containsExactly(0x1C, 8);
    assertThat(printed(256))
        .isEqualTo(
            "DirectedSMP GetResp NodeInfo tid=0x2a status=0x001c returning hop=1/2 path=[1,3] drSlid=65535 drDlid=7 mKey=0x5");
    assertThatIllegalArgumentException().isThrownBy(() -> smp.initialPath(64));
  }

  @Test
  void anOddResponseTimeLeavesTheFlagsAlone() {
    header(0x34, 2, 0x10);
    new VendorHeaderWriter().wrap(buffer, 3).oui(0x001405);
    new RmppHeaderWriter()
        .wrap(buffer, 3)
        .activate(RmppHeader.DATA)
        .responseTime(31)
        .first(true)
        .segmentNumber(1)
        .payloadLength(0xFFFFFFFFL);
    assertThat(written(40)).endsWith(hex("0101fb00 00000001 ffffffff 00001405", 16));
    assertThat(printed(40))
        .endsWith("RMPP DATA segment=1 first length=4294967295 responseTime=31 oui=0x1405");
  }

  @Test
  void pathRecord() {
    new PathRecordWriter()
        .wrap(buffer, 3)
        .serviceId(0x1122334455667788L)
        .dgid(new Gid(0xFE80L << 48, 2))
        .sgid(new Gid(0xFE80L << 48, 1))
        .dlid(9)
        .slid(4)
        .rawTraffic(true)
        .flowLabel(0xABCDE)
        .hopLimit(64)
        .trafficClass(5)
        .reversible(true)
        .pathCount(3)
        .pkey(0xFFFF)
        .qosClass(0x123)
        .sl(7)
        .mtuSelector(2)
        .mtu(4)
        .rateSelector(1)
        .rate(16)
        .packetLifetimeSelector(3)
        .packetLifetime(18)
        .preference(6);
    assertThat(written(64)).isEqualTo(hex(PATH, 64));
    var path = new PathRecord();
    assertThat(path.wrap(buffer, 3, 63)).isFalse();
    path.wrap(buffer, 3, 64);
    assertThat(path)
        .hasToString(
            "PathRecord slid=4 dlid=9 sgid=fe80::1 dgid=fe80::2 pkey=0xffff sl=7 mtu=4 rate=16");
    assertThat(
            List.of(
                path.serviceId(),
                path.isRawTraffic(),
                path.flowLabel(),
                path.hopLimit(),
                path.trafficClass(),
                path.isReversible(),
                path.pathCount(),
                path.qosClass(),
                path.mtuSelector(),
                path.rateSelector(),
                path.packetLifetimeSelector(),
                path.packetLifetime(),
                path.preference()))
        .isEqualTo(
            List.of(0x1122334455667788L, true, 0xABCDE, 64, 5, true, 3, 0x123, 2, 1, 3, 18, 6));
  }

  @Test
  void nodeRecord() {
    var writer =
        new NodeRecordWriter()
            .wrap(buffer, 3)
            .lid(9)
            .baseVersion(1)
            .classVersion(1)
            .nodeType(2)
            .portCount(36)
            .systemImageGuid(0x0102030405060708L)
            .nodeGuid(0x1112131415161718L)
            .portGuid(0x2122232425262728L)
            .partitionCap(128)
            .deviceId(0xCB20)
            .revision(0xA1)
            .localPort(3)
            .vendorId(0x02C9)
            .description("leaf");
    assertThat(written(108)).isEqualTo(hex(NODE, 108));
    var node = new NodeRecord();
    node.wrap(buffer, 3, 108);
    assertThat(node)
        .hasToString(
            "NodeRecord lid=9 type=2 ports=36 nodeGuid=0x1112131415161718 portGuid=0x2122232425262728 \"leaf\"");
    assertThat(
            List.of(
                node.systemImageGuid(),
                node.partitionCap(),
                node.deviceId(),
                node.revision(),
                node.localPort(),
                node.vendorId()))
        .isEqualTo(List.of(0x0102030405060708L, 128, 0xCB20, 0xA1, 3, 0x02C9));

    writer.description("é\n\"" + "x".repeat(60)); // fills the field, with no NUL
    assertThat(node.description()).isEqualTo("é\n\"" + "x".repeat(60));
    assertThat(node.toString()).contains("\"\\xc3\\xa9\\x0a\\x22xx");
  }

  @Test
  void aTableIsCutByAttributeOffset() {
    byte[] table = transfer(MgmtClass.SA, MadMethod.GET_TABLE_RESP, 1, 224);
    new SaHeaderWriter()
        .wrap(Mads.of(table), 0)
        .smKey(1)
        .componentMask(12)
        .table(NodeRecord.LENGTH);
    assertThat(Arrays.copyOfRange(table, 24, 56))
        .isEqualTo(
            hex("00000100 00000000 00000000 0000000000000001 000e 0000 000000000000000c", 32));
    var sa = new SaHeader();
    sa.wrap(Mads.of(table), 0, table.length);
    assertThat(List.of(sa.smKey(), sa.recordCount(), sa.recordOffset(1)))
        .isEqualTo(List.of(1L, 2, 56L + 112));
    for (int attributeOffset : new int[] {0, 29, 0xFFFF}) {
      ByteBuffer.wrap(table).putShort(44, (short) attributeOffset);
      assertThat(sa.recordCount()).isZero();
    }
  }

  @Test
  void outsideRmppThereIsOneRecordWhateverAttributeOffsetSays() {
    var sa = new SaHeader();
    sa.wrap(buffer, 3, 256);
    MadHeaderWriter header = header(MgmtClass.SA, MadMethod.GET_RESP, PathRecord.ATTRIBUTE_ID);
    for (int attributeOffset : new int[] {0, 1, 0xFFFF}) {
      new SaHeaderWriter().wrap(buffer, 3).attributeOffset(attributeOffset);
      assertThat(List.of(sa.recordCount(), sa.recordLength())).containsExactly(1, 64);
    }
    header.status(0x0300);
    assertThat(sa.recordCount()).isZero();
  }

  @Test
  void readsARealPathRecord() throws IOException {
    byte[] mad =
        Tap.madsOf(Samples.thirdParty("ib-native-erf")).stream()
            .filter(m -> m[1] == 3 && m[3] < 0)
            .findFirst()
            .orElseThrow();
    var sa = new SaHeader();
    var path = new PathRecord();
    sa.wrap(Mads.of(mad), 0, mad.length);
    path.wrap(Mads.of(mad), sa.recordOffset(0), sa.recordLength());
    assertThat(List.of(sa.recordCount(), path.slid(), path.dlid(), path.pkey(), path.mtu()))
        .containsExactly(1, 4, 2, 0xFFFF, 4);
  }

  @Test
  void printingASegmentMakesNoGarbage() {
    MemorySegment segment = Mads.of(segments(transfer(VENDOR, 2, -1, 500)).getFirst());
    var printer = new MadPrinter();
    var text = new StringBuilder();
    assertThat(Allocation.onceWarm(() -> printer.appendTo(text.delete(0, 999), segment, 0, 256)))
        .isZero();
  }
}
