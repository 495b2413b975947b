package io.sfmirror.formulas;

import io.sfmirror.describe.Describes;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.FormulaText;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.formulas.FormulaInputs.ParentLink;
import io.sfmirror.text.Hashes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows formulas through lookups and through other formulas. A name that leads nowhere is passed
 * over.
 */
final class FormulaWalk {
  // A lookup with more parents than this, such as WhatId, is not one that formulas can read
  // through.
  private static final int MOST_PARENTS = 3;

  /** An object, as one path of lookups reaches it. */
  private static final class Stop {
    private final ObjectDescription object;
    private final Map<String, Step> steps = new TreeMap<>();
    private final Set<String> formulasSeen = new HashSet<>();

    Stop(ObjectDescription object) {
      this.object = object;
    }

    List<ParentLink> links() {
      return steps.values().stream()
          .filter(step -> step.lookup.filterable())
          .map(step -> new ParentLink(step.lookup, step.to.object, step.to.links()))
          .toList();
    }
  }

  private record Step(FieldDescription lookup, Stop to) {}

  private final Describes describes;
  // What goes into the hash. The lookups do too: a parent that could not be described for a while
  // may have changed unnoticed.
  private final Set<String> definitions = new TreeSet<>();
  private final Set<String> formulasBeingRead = new HashSet<>();
  private final Set<String> undescribed = new TreeSet<>();

  private boolean readsToday;

  FormulaWalk(Describes describes) {
    this.describes = describes;
  }

  FormulaInputs inputsOf(ObjectDescription object, List<FieldDescription> fields) {
    Stop start = new Stop(object);
    fields.forEach(field -> readField(start, field));
    return definitions.isEmpty()
        ? FormulaInputs.NONE
        : new FormulaInputs(
            start.links(), readsToday, Hashes.hex(String.join("\n", definitions)), undescribed);
  }

  private void readField(Stop at, FieldDescription field) {
    if (field.formula() == null) {
      return;
    }
    String name = at.object.name() + "." + field.name();
    // A formula that leads back to itself, as Parent.Top__c in Top__c does, would be read for ever.
    if (formulasBeingRead.contains(name) || !at.formulasSeen.add(name)) {
      return;
    }
    definitions.add(name + " " + field.blanksAreZero() + " " + field.formula());
    FormulaText text = new FormulaText(field.formula());
    readsToday |= text.readsToday();
    formulasBeingRead.add(name);
    text.paths().forEach(path -> readPath(at, path));
    formulasBeingRead.remove(name);
  }

  private void readPath(Stop at, String path) {
    String[] firstAndRest = path.split("\\.", 2);
    if (firstAndRest.length == 2) {
      follow(at, firstAndRest[0]).forEach(parent -> readPath(parent, firstAndRest[1]));
    } else {

      Stream.ofNullable(at.object.field(path)).forEach(field -> readField(at, field));
    }
  }

  /** The step is a relationship's name, and perhaps one of its parents, as in Owner:User. */
  private List<Stop> follow(Stop from, String step) {
    String[] nameAndParent = step.split(":", 2);
    List<Stop> stops = new ArrayList<>();
    for (FieldDescription field : from.object.fields()) {
      FieldDescription.Lookup lookup = field.lookup();
      if (lookup != null && lookup.relationship().equalsIgnoreCase(nameAndParent[0])) {
        for (String name : parentsOf(lookup, nameAndParent.length == 2 ? nameAndParent[1] : null)) {
          ObjectDescription parent = describes.find(name);
          if (parent == null) {
            undescribed.add(name);

          } else {
            stops.add(stepTo(parent, from, field));
          }
        }
      }
    }
    return stops;
  }

  private static List<String> parentsOf(FieldDescription.Lookup lookup, @Nullable String named) {
    if (named == null) {
      return lookup.parents().size() <= MOST_PARENTS ? lookup.parents() : List.of();
    }
    // A queue is a row of Group.
    String object = named.equalsIgnoreCase("Queue") ? "Group" : named;
    return lookup.parents().stream().filter(object::equalsIgnoreCase).toList();
  }

  private Stop stepTo(ObjectDescription parent, Stop from, FieldDescription lookup) {
    String name = from.object.name() + "." + lookup.name() + " " + parent.name();
    definitions.add(name);
    return from.steps.computeIfAbsent(name, absent -> new Step(lookup, new Stop(parent))).to;
  }
}
