package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Hex;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** A reusable view of the SA record of one end port: its LID, NodeInfo and NodeDescription. */
public final class NodeRecord extends MadView {
  /** The encoded length. In a table each record is padded to 112. */
  public static final int LENGTH = 108;

  /** The attribute id. */
  public static final int ATTRIBUTE_ID = 0x0011;

  static final int DESCRIPTION = 44;
  static final int DESCRIPTION_BYTES = 64;
  static final int LID = 0;
  static final int BASE_VERSION = 4;
  static final int CLASS_VERSION = 5;
  static final int NODE_TYPE = 6;
  static final int PORT_COUNT = 7;
  static final int SYSTEM_IMAGE_GUID = 8;
  static final int NODE_GUID = 16;
  static final int PORT_GUID = 24;
  static final int PARTITION_CAP = 32;
  static final int DEVICE_ID = 34;
  static final int REVISION = 36;
  static final int LOCAL_PORT = 40;
  static final int VENDOR_ID = 41;

  /** Creates a view of nothing. */
  public NodeRecord() {
    super(LENGTH);
  }

  /** Returns the port's LID. */
  public int lid() {
    return BigEndian.u16(buffer, offset + LID);
  }

  /** Returns the MAD base version that the node supports. */
  public int baseVersion() {
    return BigEndian.u8(buffer, offset + BASE_VERSION);
  }

  /** Returns the subnet management version that the node supports. */
  public int classVersion() {
    return BigEndian.u8(buffer, offset + CLASS_VERSION);
  }

  /** Returns the kind of node: 1 a channel adapter, 2 a switch, 3 a router. */
  public int nodeType() {
    return BigEndian.u8(buffer, offset + NODE_TYPE);
  }

  /** Returns how many physical ports the node has. */
  public int portCount() {
    return BigEndian.u8(buffer, offset + PORT_COUNT);
  }

  /** Returns the GUID that the nodes of one system share. */
  public long systemImageGuid() {
    return BigEndian.i64(buffer, offset + SYSTEM_IMAGE_GUID);
  }

  /** Returns the node's GUID. */
  public long nodeGuid() {
    return BigEndian.i64(buffer, offset + NODE_GUID);
  }

  /** Returns the port's GUID. */
  public long portGuid() {
    return BigEndian.i64(buffer, offset + PORT_GUID);
  }

  /** Returns how many partition keys a port holds. */
  public int partitionCap() {
    return BigEndian.u16(buffer, offset + PARTITION_CAP);
  }

  /** Returns the maker's number for the device. */
  public int deviceId() {
    return BigEndian.u16(buffer, offset + DEVICE_ID);
  }

  /** Returns the device's revision, as its bit pattern. */
  public int revision() {
    return BigEndian.i32(buffer, offset + REVISION);
  }

  /** Returns the number of the port that the node was asked through. */
  public int localPort() {
    return BigEndian.u8(buffer, offset + LOCAL_PORT);
  }

  /** Returns the maker's IEEE identifier. */
  public int vendorId() {
    return BigEndian.u24(buffer, offset + VENDOR_ID);
  }

  /** Returns the node's description. A peer wrote it, so escape it before showing it. */
  public String description() {
    byte[] bytes =
        buffer.asSlice(offset + DESCRIPTION, descriptionLength()).toArray(ValueLayout.JAVA_BYTE);
    return new String(bytes, StandardCharsets.UTF_8);
  }

  /** Prints the main fields. In the description, all but printable ASCII is escaped. */
  @Override
  public StringBuilder appendTo(StringBuilder text) {
    text.append("NodeRecord lid=").append(lid()).append(" type=").append(nodeType());
    Hex.append(text.append(" ports=").append(portCount()).append(" nodeGuid="), nodeGuid());
    Hex.append(text.append(" portGuid="), portGuid()).append(" \"");
    for (int i = 0, length = descriptionLength(); i < length; i++) {
      int c = BigEndian.u8(buffer, offset + DESCRIPTION + i);
      if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
        text.append((char) c);
      } else {
        HexFormat.of().toHexDigits(text.append("\\x"), (byte) c);
      }
    }
    return text.append('"');
  }

  private int descriptionLength() {
    int length = 0;
    while (length < DESCRIPTION_BYTES && BigEndian.u8(buffer, offset + DESCRIPTION + length) != 0) {
      length++;
    }
    return length;
  }
}
