package io.restitch.rdma.mad;

import java.lang.foreign.MemorySegment;

/** Prints every header of one MAD, with no state from others. It is reusable. */
public final class MadPrinter {
  private final MadHeader header = new MadHeader();
  private final LidRoutedSmp lidRouted = new LidRoutedSmp();
  private final DirectedSmp directed = new DirectedSmp();
  private final RmppHeader rmpp = new RmppHeader();
  private final SaHeader sa = new SaHeader();
  private final VendorHeader vendor = new VendorHeader();
  private final PathRecord path = new PathRecord();
  private final NodeRecord node = new NodeRecord();

  /** Creates a printer. */
  public MadPrinter() {}

  /** Prints the headers that lie within {@code length} bytes, and a single SA record it knows. */
  public StringBuilder appendTo(StringBuilder text, MemorySegment buffer, long offset, int length) {
    if (!header.wrap(buffer, offset, length)) {
      return text.append("MAD cut to ").append(length).append(" bytes");
    }
    if (header.baseVersion() != Mad.BASE_VERSION) {
      return text.append("MAD of base version ").append(header.baseVersion());
    }
    header.appendTo(text);
    int mgmtClass = header.mgmtClass();
    if (mgmtClass == MgmtClass.SMP_LID_ROUTED && lidRouted.wrap(buffer, offset, length)) {
      lidRouted.appendTo(text.append(' '));
    } else if (mgmtClass == MgmtClass.SMP_DIRECTED && directed.wrap(buffer, offset, length)) {
      directed.appendTo(text.append(' '));
    } else if (MgmtClass.usesRmpp(mgmtClass) && rmpp.wrap(buffer, offset, length)) {
      if (rmpp.isActive()) {
        rmpp.appendTo(text.append(' '));
      }
      if (MgmtClass.isVendorRange2(mgmtClass) && vendor.wrap(buffer, offset, length)) {
        vendor.appendTo(text.append(' '));
      } else if (mgmtClass == MgmtClass.SA && sa.wrap(buffer, offset, length)) {
        appendSa(text.append(' '), buffer);
      }
    }
    return text;
  }

  private void appendSa(StringBuilder text, MemorySegment buffer) {
    sa.appendTo(text);
    if (rmpp.isActive() || sa.recordCount() == 0) {
      return;
    }
    if (header.attributeId() == PathRecord.ATTRIBUTE_ID
        && path.wrap(buffer, sa.recordOffset(0), sa.recordLength())) {
      path.appendTo(text.append(' '));
    } else if (header.attributeId() == NodeRecord.ATTRIBUTE_ID
        && node.wrap(buffer, sa.recordOffset(0), sa.recordLength())) {
      node.appendTo(text.append(' '));
    }
  }
}
