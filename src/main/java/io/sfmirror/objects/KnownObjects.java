package io.sfmirror.objects;

import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What is known of objects by their names, where their describes do not say it. */
public final class KnownObjects {
  private static final Set<String> SHORT_LIVED =
      names(
          "ApexLog ApexTestQueueItem ApexTestResult ApexTestResultLimits ApexTestRunResult"
              + " AsyncApexJob AsyncOperationLog AuthSession BackgroundOperation CronJobDetail"
              + " CronTrigger DeleteEvent EmailCapture EventLogFile FlowInterview"
              + " FlowRecordRelation OauthToken PendingServiceRouting ProcessInstanceWorkitem"
              + " RecentlyViewed SessionPermSetActivation TwoFactorTempCode");
  private static final Set<String> EDITED_WITHOUT_STAMP =
      names("AuthProvider ContentWorkspaceMember");
  private static final Set<String> JOBS = names("AsyncApexJob CronTrigger");
  private static final Pattern LOGS =
      Pattern.compile(".*(History|HistoryArchive|Event|EventStore|Log|AuditTrail|__b)");
  private static final Set<String> SHOWING_PARENTS =
      names("CampaignMember OpportunityLineItem OrderItem PricebookEntry QuoteLineItem");
  private static final Set<String> COMPUTED_STATUS =
      names("Contract ContractLineItem ServiceContract");

  private static final Set<String> DELETED_WITHOUT_LOG = names("OpportunityLineItem");

  private KnownObjects() {}

  private static Set<String> names(String list) {
    return Set.of(list.split(" "));
  }

  /** Its rows expire or are worked off, most of them at once and with no delete log. */
  static boolean isShortLived(String object) {
    return SHORT_LIVED.contains(object);
  }

  /** It has only a CreatedDate, and Salesforce keeps changing its rows as their jobs run. */
  static boolean isEditedBySalesforce(String object) {
    return JOBS.contains(object);
  }

  /** Its rows change although it has only a CreatedDate, even if this user may not edit them. */
  static boolean isEditedWithoutStamp(String object) {
    return EDITED_WITHOUT_STAMP.contains(object);
  }

  /**
   * It has a delete log, yet a row that is deleted by itself may show neither there nor in the
   * recycle bin.
   */
  static boolean hasUnloggedDeletes(String object) {
    return DELETED_WITHOUT_LOG.contains(object);
  }

  /** Rows are added to it, and never edited. */
  static boolean isLog(String object) {
    return LOGS.matcher(object).matches();
  }

  /** Many of its standard fields are those of a product, a contact or a lead. */
  static boolean showsFieldsOfParents(String object) {
    return SHOWING_PARENTS.contains(object);
  }

  /** Its Status follows from its dates, although it can be set as well. */
  static boolean hasComputedStatus(String object) {
    return COMPUTED_STATUS.contains(object);
  }

  /** What a query of it costs beyond an API call, or null. */
  public static @Nullable String extraCost(String object) {
    if (object.matches("(?i).*__(dlm|dll|dlo|cio)")) {
      return "each query spends paid Data Cloud credits";
    }
    return object.matches("(?i).*__xo?")
        ? "each page of a query is a callout to an external system"
        : null;
  }
}
