package io.restitch.examples.rdmadump;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/**
 * The command line and its help. It is built with picocli's programmatic API, which starts faster
 * than its annotations. A wrong call throws {@link ParameterException}.
 */
final class Syntax {
  private static final int REPLACEMENT_CHARACTER = 0xFFFD;
  private static final String FOOTER =
      """

      Examples:
        rdmadump trace.pcap
        rdmadump packets --qp 17 trace.pcapng.gz | head
        rdmadump messages --kind rpc --json nfs.pcap
        rdmadump messages --kind write,read --extract payloads trace.pcap
        rdmadump plot --src 192.0.2.1 trace.pcap -o psn.png
        tcpdump -i eth0 -U -w - udp port 4791 | rdmadump messages -

      Exit status: 0 if the capture was read to its end, 1 if it was unreadable or
      damaged, 2 for a wrong call.""";

  static {
    // No option is a date or a driver, and picocli finds their converters by slow reflection.
    System.setProperty("picocli.converters.excludes", "java.*");
  }

  private final CommandLine parser = new CommandLine(spec());
  private final ParseResult parsed;

  Syntax(String... args) {
    parser.setExpandAtFiles(false).setOverwrittenOptionsAllowed(true);
    parsed = parser.parseArgs(args);
  }

  private static CommandSpec spec() {
    CommandSpec spec = CommandSpec.create().name("rdmadump");
    spec.addPositional(
        PositionalParamSpec.builder().arity("0..*").type(String[].class).hidden(true).build());
    add(spec, flag("Print JSON Lines (summary, packets, messages).", "--json"));
    add(spec, list("--host", "ADDRESS", "Keep what comes from or goes to an IP, GID or LID."));
    add(spec, list("--src", "ADDRESS", "Keep what comes from an address."));
    add(spec, list("--dst", "ADDRESS", "Keep what goes to an address."));
    add(spec, list("--qp", "QP", "Keep what goes to a queue pair, as 17 or 0x11."));
    add(spec, flag("Do not check ICRCs; use every packet.", "--no-icrc"));
    add(spec, list("--kind", "KIND", "messages: keep only these kinds: " + kindNames() + "."));
    add(spec, flag("messages: print the bytes, in hex.", "--payload"));
    add(spec, path("DIR", "messages: write each payload to a new file in DIR.", "--extract"));
    add(spec, path("OUT.png", "plot: where to write the picture.", "-o", "--output"));
    add(spec, flag("Print this help.", "-h", "--help").usageHelp(true));
    add(spec, flag("Print the version.", "-V", "--version").versionHelp(true));
    return spec;
  }

  private static void add(CommandSpec spec, OptionSpec.Builder option) {
    spec.addOption(option.order(spec.options().size()).build());
  }

  private static OptionSpec.Builder flag(String description, String... names) {
    return OptionSpec.builder(names).description(description);
  }

  private static OptionSpec.Builder path(String label, String description, String... names) {
    return flag(description, names).paramLabel(label).type(String.class);
  }

  private static OptionSpec.Builder list(String name, String label, String description) {
    return flag(description, name)
        .paramLabel(label)
        .type(String[].class)
        .splitRegex(",")
        .hideParamSyntax(true);
  }

  /** Returns the help or the version if one was asked for, and otherwise null. */
  @Nullable String information() {
    if (parsed.isVersionHelpRequested()) {
      String version = Syntax.class.getPackage().getImplementationVersion();
      return "rdmadump " + Objects.requireNonNullElse(version, "(not packaged)");
    }
    if (!parsed.isUsageHelpRequested() && !List.of(words()).equals(List.of("help"))) {
      return null;
    }
    var lines = new ArrayList<String>();
    lines.add("Shows the RDMA traffic in a pcap or pcapng file, which may be gzipped.");
    lines.add("FILE may be - for standard input.%n%nCommands:");
    for (Command command : Command.values()) {
      lines.add(String.format("  %-10s%s", command, command.description));
    }
    parser
        .getCommandSpec()
        .usageMessage()
        .customSynopsis("rdmadump [COMMAND] [OPTIONS] FILE")
        .description(lines.toArray(String[]::new))
        .optionListHeading("%nOptions (filters take lists, as in --qp 17,18):%n")
        .sortOptions(false)
        .footer(FOOTER.split("\n"));
    return parser.getUsageMessage(Ansi.OFF);
  }

  Options options() {
    String[] words = words();
    Command named = words.length == 0 ? null : find(Command.values(), words[0]);
    int files = words.length - (named == null ? 0 : 1);
    if (files == 0 || words[words.length - 1].isEmpty()) {
      throw wrong("name a capture file, or - for standard input");
    }
    if (files > 1) {
      throw wrong(
          named != null || Files.exists(toPath(words[0]))
              ? "name one capture at a time"
              : "'" + words[0] + "' is no command: use summary, packets, messages or plot");
    }
    Command command = Objects.requireNonNullElse(named, Command.SUMMARY);
    allowOnly(command, command == Command.MESSAGES, "--kind", "--payload", "--extract");
    allowOnly(command, command == Command.PLOT, "-o");
    allowOnly(command, command != Command.PLOT, "--json");
    String file = words[words.length - 1];
    return new Options(
        command,
        file.equals("-") ? null : toPath(file),
        filter(),
        !isSet("--no-icrc"),
        isSet("--json"),
        kinds(),
        isSet("--payload"),
        extract(),
        command == Command.PLOT ? picture() : null);
  }

  private String[] words() {
    return parsed.matchedPositionalValue(0, new String[0]);
  }

  private boolean isSet(String flag) {
    return parsed.matchedOptionValue(flag, false);
  }

  private String[] values(String option) {
    String[] values = parsed.matchedOptionValue(option, new String[0]);
    if (values.length == 0 && parsed.hasMatchedOption(option)) {
      throw wrong(option + " needs a value");
    }
    return values;
  }

  private void allowOnly(Command command, boolean allowed, String... options) {
    for (String option : options) {
      if (!allowed && parsed.hasMatchedOption(option)) {
        throw wrong(option + " does not go with " + command);
      }
    }
  }

  private Filter filter() {
    try {
      return new Filter(values("--host"), values("--src"), values("--dst"), values("--qp"));
    } catch (IllegalArgumentException e) {
      throw wrong(String.valueOf(e.getMessage()));
    }
  }

  private Set<Kind> kinds() {
    Set<Kind> kinds = EnumSet.noneOf(Kind.class);
    for (String name : values("--kind")) {
      Kind kind = find(Kind.values(), name);
      if (kind == null) {
        throw wrong("'" + name + "' is no kind: use " + kindNames());
      }
      kinds.add(kind);
    }
    return kinds.isEmpty() ? EnumSet.allOf(Kind.class) : kinds;
  }

  private @Nullable Path extract() {
    String folder = parsed.matchedOptionValue("--extract", null);
    // An unset shell variable would otherwise fill the working folder.
    if (folder != null && folder.isEmpty()) {
      throw wrong("--extract needs a folder");
    }
    return folder == null ? null : toPath(folder);
  }

  private Path picture() {
    String picture = parsed.matchedOptionValue("-o", "");
    // Insisting on the ending also keeps a slip from writing over a capture.
    if (!picture.toLowerCase(Locale.ROOT).endsWith(".png")) {
      throw wrong("plot needs -o with a name that ends in .png");
    }
    return toPath(picture);
  }

  /** The JVM has replaced the bytes that the locale cannot spell, so the name is another file's. */
  private Path toPath(String name) {
    if (name.indexOf(REPLACEMENT_CHARACTER) >= 0) {
      throw wrong(
          ("'" + name + "' is not in the locale's encoding: set LC_ALL,")
              + " or read the capture as in rdmadump - < FILE");
    }
    return Path.of(name);
  }

  private static String kindNames() {
    String names = Arrays.toString(Kind.values());
    return names.substring(1, names.length() - 1);
  }

  private static <T> @Nullable T find(T[] choices, String name) {
    for (T choice : choices) {
      if (choice.toString().equals(name)) {
        return choice;
      }
    }
    return null;
  }

  private ParameterException wrong(String sentence) {
    return new ParameterException(parser, sentence);
  }
}
