package io.sfmirror.cli;

import io.sfmirror.config.ConfigReader.Unneeded;
import io.sfmirror.config.NameLists;
import io.sfmirror.config.NamePattern;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.Shard;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that works on all configured objects, unless {@code --objects} narrows them. */
abstract class ManyObjectsCommand extends ConfigCommand {
  @Option(
      names = "--objects",
      order = 101,
      paramLabel = "A,B",
      description = "Only these objects; patterns work too.")
  List<String> objects = new ArrayList<>();

  ManyObjectsCommand(Terminal terminal) {
    this(terminal, Unneeded.NOTHING);
  }

  ManyObjectsCommand(Terminal terminal, Unneeded unneeded) {
    super(terminal, unneeded);
  }

  ObjectFilter filter(Shard shard) {
    try {
      List<NamePattern> names = NameLists.patterns(objects);
      if (names.isEmpty() && !objects.isEmpty()) {
        throw new IllegalArgumentException(
            "the list is empty; name some objects, or leave the option out");
      }
      return new ObjectFilter(names, shard);
    } catch (IllegalArgumentException e) {
      throw Failure.usage(
          "--objects: " + e.getMessage() + ".",
          "Write names or patterns with commas between them.",
          e);
    }
  }
}
