package io.restitch.examples.rdmadump;

import io.restitch.sequencing.SerialSpace;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import javax.imageio.ImageIO;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYSeries;
import org.knowm.xchart.style.AxesChartStyler;
import org.knowm.xchart.style.Styler;
import org.knowm.xchart.style.XYStyler;
import org.knowm.xchart.style.markers.Marker;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** Draws panels of PSN against time into a PNG file. */
final class Chart {
  static {
    System.setProperty("java.awt.headless", "true");
    // The JDK's newer way to its text shaper takes longer to link than a plot takes to draw.
    System.setProperty("sun.font.layout.ffm", "false");
  }

  private static final int WIDTH = 1700;
  private static final int CAPTION_HEIGHT = 44;
  private static final int FEW_POINTS = 200;
  private static final List<String> TIME_UNITS = List.of("seconds", "milliseconds", "microseconds");
  private static final Font TEXT = new Font(Font.SANS_SERIF, Font.PLAIN, 13);

  /** What a point stands for, in drawing order. */
  enum Mark {
    RESPONSE("ACK or response", 0x808080),
    REQUEST("request", 0x0072B2),
    REORDERED_RESPONSE("response out of order", 0x7FCEB9),
    REORDERED("out of order", 0x009E73),
    RETRANSMITTED_RESPONSE("response retransmitted", 0xCC79A7),
    RETRANSMITTED("retransmitted", 0xE69F00),
    NAK("NAK", 0xD00000);

    private final String label;
    private final int rgb;

    Mark(String label, int rgb) {
      this.label = label;
      this.rgb = rgb;
    }
  }

  /** The kept points of a series that had {@code count}, with unwrapped PSNs. */
  @SuppressWarnings("ArrayRecordComponent") // The chart library takes arrays; none is compared.
  record Series(Mark mark, long count, double[] seconds, double[] psns) {}

  /** One PSN space, whose times count from {@code zero}. */
  record Panel(String title, String zero, List<Series> series) {}

  /** A marker that is larger than the others, whose size the chart library sets for all. */
  private static final class Enlarged extends Marker {
    private final Marker shape;

    Enlarged(Marker shape) {
      this.shape = shape;
    }

    @Override
    public void paint(Graphics2D canvas, double x, double y, int size) {
      shape.paint(canvas, x, y, size * 5 / 3);
    }
  }

  private Chart() {}

  static void write(String caption, List<Panel> panels, Path file) {
    int columns = panels.size() > 3 ? 2 : 1;
    int width = WIDTH / columns;
    int height = panels.size() == 1 ? 700 : 360;
    int rows = Math.ceilDiv(panels.size(), columns);
    var image =
        new BufferedImage(WIDTH, CAPTION_HEIGHT + rows * height, BufferedImage.TYPE_INT_RGB);
    Graphics2D canvas = image.createGraphics();
    canvas.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
    canvas.setBackground(Color.WHITE);
    canvas.clearRect(0, 0, image.getWidth(), image.getHeight());
    canvas.setColor(Color.BLACK);
    canvas.setFont(TEXT.deriveFont(Font.BOLD, 16));
    canvas.drawString(caption, 16, 28);
    for (int i = 0; i < panels.size(); i++) {
      int x = i % columns * width;
      int y = CAPTION_HEIGHT + i / columns * height;
      chart(panels.get(i), width, height)
          .paint((Graphics2D) canvas.create(x, y, width, height), width, height);
    }
    try (OutputStream out = Files.newOutputStream(file)) {
      ImageIO.setUseCache(false); // It would go through a temporary file.
      ImageIO.write(image, "png", out);
    } catch (IOException e) {
      throw new Failure("cannot write " + file, e);
    }
  }

  private static XYChart chart(Panel panel, int width, int height) {
    var chart = new XYChart(width, height);
    chart.setTitle(panel.title);
    chart.setYAxisTitle("PSN");
    double latest = 0;
    long points = 0;
    for (Series series : panel.series) {
      points += series.count;
      for (double seconds : series.seconds) {
        latest = Math.max(latest, Math.abs(seconds));
      }
    }
    int unit = latest >= 2 ? 0 : latest >= 2e-3 ? 1 : 2;
    double scale = Math.pow(1000, unit);
    chart.setXAxisTitle(TIME_UNITS.get(unit) + " since " + panel.zero);
    for (Series series : panel.series) {
      // An ACK must show behind its request, and a rare mark among millions.
      boolean enlarged = series.mark == Mark.RESPONSE || series.count < points / FEW_POINTS;
      add(chart, series, scale, enlarged);
    }
    style(chart.getStyler(), points <= FEW_POINTS ? 9 : 6);
    return chart;
  }

  private static void add(XYChart chart, Series series, double scale, boolean enlarged) {
    double[] times = series.seconds.clone();
    for (int i = 0; i < times.length; i++) {
      times[i] *= scale;
    }
    String name = String.format(Locale.ROOT, "%s (%,d)", series.mark.label, series.count);
    chart
        .addSeries(name, times, series.psns)
        .setMarker(enlarged ? new Enlarged(marker(series.mark)) : marker(series.mark))
        .setMarkerColor(new Color(series.mark.rgb));
  }

  // Shapes differ as well as colours, for readers who cannot tell the colours apart.
  private static Marker marker(Mark mark) {
    return switch (mark) {
      case REQUEST -> SeriesMarkers.CIRCLE;
      case RESPONSE -> SeriesMarkers.PLUS;
      case REORDERED, REORDERED_RESPONSE -> SeriesMarkers.TRIANGLE_UP;
      case RETRANSMITTED, RETRANSMITTED_RESPONSE -> SeriesMarkers.DIAMOND;
      case NAK -> SeriesMarkers.TRIANGLE_DOWN;
    };
  }

  private static void style(XYStyler style, int markerSize) {
    style.setDefaultSeriesRenderStyle(XYSeries.XYSeriesRenderStyle.Scatter);
    style.setMarkerSize(markerSize);
    style.setLocale(Locale.ROOT);
    style.setChartBackgroundColor(Color.WHITE);
    style.setPlotGridLinesColor(new Color(0xEEEEEE));
    style.setPlotGridLinesStroke(new BasicStroke(1)); // Dashes take far longer to draw.
    style.setChartTitleFont(TEXT.deriveFont(Font.BOLD));
    style.setAxisTitleFont(TEXT);
    style.setAxisTickLabelsFont(TEXT.deriveFont(12f));
    style.setLegendFont(TEXT.deriveFont(11f));
    style.setLegendPosition(Styler.LegendPosition.OutsideE);
    style.setLegendBorderColor(new Color(0xE6E6E6));
    style.setLegendPadding(5);
    style.setXAxisDecimalPattern("0.######");
    style.setYAxisLabelAlignment(AxesChartStyler.TextAlignment.Right);
    style.setyAxisTickLabelsFormattingFunction(Chart::psnLabel);
  }

  /** The axis is unwrapped, so a line runs on through 2^24; its labels are as on the wire. */
  private static String psnLabel(double value) {
    boolean whole = Math.abs(value - Math.rint(value)) < 1e-3;
    return whole ? Integer.toString(SerialSpace.BITS_24.wrap(Math.round(value))) : " ";
  }
}
