package io.restitch.rdma.mad;

/** The methods, each as its whole byte: with the R bit. */
public final class MadMethod {
  /** The R bit, which turns most requests into their responses. */
  public static final int RESPONSE = 0x80;

  /** Get. */
  public static final int GET = 0x01;

  /** Set. */
  public static final int SET = 0x02;

  /** Send. */
  public static final int SEND = 0x03;

  /** Trap. */
  public static final int TRAP = 0x05;

  /** Report. */
  public static final int REPORT = 0x06;

  /** TrapRepress. */
  public static final int TRAP_REPRESS = 0x07;

  /** GetResp. */
  public static final int GET_RESP = 0x81;

  /** ReportResp. */
  public static final int REPORT_RESP = 0x86;

  /** GetTable, of the SA class. */
  public static final int GET_TABLE = 0x12;

  /** GetTraceTable, of the SA class. */
  public static final int GET_TRACE_TABLE = 0x13;

  /** GetMulti, of the SA class. */
  public static final int GET_MULTI = 0x14;

  /** Delete, of the SA class. */
  public static final int DELETE = 0x15;

  /** GetTableResp, of the SA class. */
  public static final int GET_TABLE_RESP = 0x92;

  /** GetMultiResp, of the SA class. */
  public static final int GET_MULTI_RESP = 0x94;

  /** DeleteResp, of the SA class. */
  public static final int DELETE_RESP = 0x95;

  private MadMethod() {}

  /** Returns the method that answers a request's method. */
  public static int responseTo(int method) {
    return switch (method) {
      case SET -> GET_RESP;
      case TRAP -> TRAP_REPRESS;
      case GET_TRACE_TABLE -> GET_TABLE_RESP;
      default -> method | RESPONSE;
    };
  }
}
