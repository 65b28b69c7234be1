package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;

/** A reusable writer of a {@link NodeRecord}. Each setter keeps the low bits of its value. */
public final class NodeRecordWriter extends Cursor {
  /** Creates a writer aimed at nothing. */
  public NodeRecordWriter() {}

  /** Starts a record of zeros at {@code offset}. */
  public NodeRecordWriter wrap(MemorySegment buffer, long offset) {
    aim(buffer, offset);
    Fields.zero(buffer, offset, NodeRecord.LENGTH);
    return this;
  }

  /** Sets the port's LID. */
  public NodeRecordWriter lid(int lid) {
    BigEndian.put16(buffer, offset + NodeRecord.LID, lid);
    return this;
  }

  /** Sets the MAD base version that the node supports. */
  public NodeRecordWriter baseVersion(int baseVersion) {
    BigEndian.put8(buffer, offset + NodeRecord.BASE_VERSION, baseVersion);
    return this;
  }

  /** Sets the subnet management version that the node supports. */
  public NodeRecordWriter classVersion(int classVersion) {
    BigEndian.put8(buffer, offset + NodeRecord.CLASS_VERSION, classVersion);
    return this;
  }

  /** Sets the kind of node: 1 a channel adapter, 2 a switch, 3 a router. */
  public NodeRecordWriter nodeType(int nodeType) {
    BigEndian.put8(buffer, offset + NodeRecord.NODE_TYPE, nodeType);
    return this;
  }

  /** Sets how many physical ports the node has. */
  public NodeRecordWriter portCount(int portCount) {
    BigEndian.put8(buffer, offset + NodeRecord.PORT_COUNT, portCount);
    return this;
  }

  /** Sets the GUID that the nodes of one system share. */
  public NodeRecordWriter systemImageGuid(long systemImageGuid) {
    BigEndian.put64(buffer, offset + NodeRecord.SYSTEM_IMAGE_GUID, systemImageGuid);
    return this;
  }

  /** Sets the node's GUID. */
  public NodeRecordWriter nodeGuid(long nodeGuid) {
    BigEndian.put64(buffer, offset + NodeRecord.NODE_GUID, nodeGuid);
    return this;
  }

  /** Sets the port's GUID. */
  public NodeRecordWriter portGuid(long portGuid) {
    BigEndian.put64(buffer, offset + NodeRecord.PORT_GUID, portGuid);
    return this;
  }

  /** Sets how many partition keys a port holds. */
  public NodeRecordWriter partitionCap(int partitionCap) {
    BigEndian.put16(buffer, offset + NodeRecord.PARTITION_CAP, partitionCap);
    return this;
  }

  /** Sets the maker's number for the device. */
  public NodeRecordWriter deviceId(int deviceId) {
    BigEndian.put16(buffer, offset + NodeRecord.DEVICE_ID, deviceId);
    return this;
  }

  /** Sets the device's revision, as its bit pattern. */
  public NodeRecordWriter revision(int revision) {
    BigEndian.put32(buffer, offset + NodeRecord.REVISION, revision);
    return this;
  }

  /** Sets the number of the port that the node was asked through. */
  public NodeRecordWriter localPort(int localPort) {
    BigEndian.put8(buffer, offset + NodeRecord.LOCAL_PORT, localPort);
    return this;
  }

  /** Sets the maker's IEEE identifier. */
  public NodeRecordWriter vendorId(int vendorId) {
    BigEndian.put24(buffer, offset + NodeRecord.VENDOR_ID, vendorId);
    return this;
  }

  /** Sets the description, and throws if it takes more than 64 bytes of UTF-8. */
  public NodeRecordWriter description(String description) {
    byte[] bytes = description.getBytes(StandardCharsets.UTF_8);
    Arguments.within("bytes of description", bytes.length, 0, NodeRecord.DESCRIPTION_BYTES);
    long at = offset + NodeRecord.DESCRIPTION;
    Fields.zero(buffer, at, NodeRecord.DESCRIPTION_BYTES);
    MemorySegment.copy(bytes, 0, buffer, ValueLayout.JAVA_BYTE, at, bytes.length);
    return this;
  }
}
