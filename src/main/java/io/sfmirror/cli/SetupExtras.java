package io.sfmirror.cli;

import static java.util.Objects.requireNonNull;

import io.sfmirror.command.OrgSurvey;
import io.sfmirror.config.Keys;
import io.sfmirror.config.NameLists;
import io.sfmirror.config.NamePattern;
import io.sfmirror.config.StoreLocation;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.files.FileSettings;
import io.sfmirror.text.Lists;
import io.sfmirror.text.Suggestions;
import java.io.File;
import java.util.List;
import java.util.stream.Stream;

/**
 * What {@code setup} offers once the objects are chosen: exchange rates, files and history.
 *
 * @param inOrg the objects that can be queried
 */
record SetupExtras(SetupSession session, SetupCommand given, OrgSurvey org, List<String> inOrg) {
  // Only an org with several currencies has them.
  private static final List<String> RATES = List.of("CurrencyType", "DatedConversionRate");
  private static final List<String> FILE_CONTENTS = List.of("ContentVersion", "Attachment");
  // These tell which records a file belongs to.
  private static final List<String> FILE_LINKS = List.of("ContentDocument", "ContentDocumentLink");
  private static final String NONE = "none";
  private static final int MOST_NAMED = 8;

  OrgSurvey.Choice offer(OrgSurvey.Choice choice) {
    OrgSurvey.Choice withRates = session.untilItWorks("rates", isRetry -> offerRates(choice));
    OrgSurvey.Choice withFiles =
        session.untilItWorks("files", isRetry -> offerFiles(withRates, isRetry));
    return session.untilItWorks("history", isRetry -> offerHistory(withFiles, isRetry));
  }

  private OrgSurvey.Choice offerRates(OrgSurvey.Choice choice) {
    ConfigDraft draft = session.draft;
    draft.rates = List.of();
    List<String> missing = missing(RATES, choice);
    if (missing.isEmpty() || given.noRates) {
      return choice;
    }
    String names = String.join(" and ", missing);
    session.say("The org has several currencies, so amounts cannot be added up without its rates.");
    if (!session.questions.confirm("Add " + names + "?", true)) {
      return choice;
    }
    draft.rates = missing;
    return session.examine(org);
  }

  private OrgSurvey.Choice offerFiles(OrgSurvey.Choice choice, boolean isRetry) {
    ConfigDraft draft = session.draft;
    draft.withFiles = List.of();
    draft.fileLinks = List.of();
    List<String> withFiles = withFiles(choice);
    if (withFiles.isEmpty()) {
      if (given.files.isEmpty() || isRetry) {
        return choice;
      }
      throw Failure.usage(
          "--files has nothing to download, as the user sees no ContentVersion or Attachment.",
          "Give the user access to them, or leave the option out.");
    }
    draft.filesPlace = given.files.isEmpty() || isRetry ? askForPlace() : given.files;
    if (draft.filesPlace.isEmpty() || Keys.isOff(draft.filesPlace)) {
      return choice;
    }
    // No shell has expanded it in an answer, or in --files=~/files.
    if (draft.filesPlace.startsWith("~/")) {
      draft.filesPlace =
          session.environment.getOrDefault("HOME", "~") + draft.filesPlace.substring(1);
    }
    draft.withFiles = withFiles;
    draft.fileLinks = missing(FILE_LINKS, choice);
    StoreLocation place = placeOf(withFiles.get(0));
    OrgSurvey.Choice result = session.examine(org);
    session.say(
        "The files of %s go to %s.%s"
            .formatted(
                Lists.abridged(withFiles, MOST_NAMED),
                place,
                place.isS3()
                    ? " docs/configuration.md says how to give the bucket's credentials."
                    : ""));
    return result;
  }

  /** The usual objects that hold files, and any others among those chosen, such as Document. */
  private List<String> withFiles(OrgSurvey.Choice choice) {
    Stream<String> chosen =
        choice.described().stream()
            .filter(
                object -> object.describe().fields().stream().anyMatch(FieldDescription::isBlob))
            .map(object -> object.name());
    return Stream.concat(FILE_CONTENTS.stream().filter(inOrg::contains), chosen)
        .distinct()
        .toList();
  }

  private String askForPlace() {
    return session.questions.confirm("Download files and attachments, at one API call each?", false)
        ? session.questions.ask("A directory, or s3://bucket/folder", "files")
        : "";
  }

  private StoreLocation placeOf(String object) {
    StoreLocation place =
        requireNonNull(
            FileSettings.locationIn(requireNonNull(session.config().entryFor(object)).settings()));
    if (!place.isS3() && new File(place.text()).isFile()) {
      throw Failure.usage(place + " is a file.", "Name a directory for the downloads.");
    }
    return place;
  }

  private OrgSurvey.Choice offerHistory(OrgSurvey.Choice choice, boolean isRetry) {
    String list = given.history;
    if (session.questions.canAsk() && (list.isEmpty() || isRetry)) {
      session.say("History keeps each row's past states. It begins only when it is turned on.");
      list = session.questions.ask("Objects to keep history of, such as Opportunity or *", NONE);
    }
    if (list.equalsIgnoreCase(NONE) || Keys.isOff(list)) {
      list = "";
    }
    // Patterns are resolved here, as in the config they would select further objects.
    List<String> named =
        NameLists.split(list.replace(' ', ',')).stream()
            .flatMap(name -> matching(name, choice.objects()).stream())
            .toList();
    // A past day's amounts need that day's rates.
    Stream<String> rates =
        choice.objects().stream()
            .filter(object -> !named.isEmpty() && object.equals("CurrencyType"));
    session.draft.withHistory = Stream.concat(named.stream(), rates).distinct().toList();
    return session.draft.withHistory.isEmpty() ? choice : session.examine(org);
  }

  private static List<String> matching(String name, List<String> chosen) {
    List<String> found;
    try {
      found = chosen.stream().filter(new NamePattern(name)::matches).toList();
    } catch (IllegalArgumentException e) {
      throw Failure.usage("For history, " + e.getMessage() + ".", "", e);
    }
    if (found.isEmpty()) {
      throw Failure.usage(
          "There can be no history of %s, as it is not among the objects to replicate.%s"
              .formatted(name, Suggestions.didYouMean(name, chosen)),
          "Add it to those, or choose from " + Lists.abridged(chosen, MOST_NAMED) + ".");
    }
    return found;
  }

  private List<String> missing(List<String> wanted, OrgSurvey.Choice choice) {
    return wanted.stream()
        .filter(name -> inOrg.contains(name) && !choice.objects().contains(name))
        .toList();
  }
}
