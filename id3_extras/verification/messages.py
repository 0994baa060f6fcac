"""The messages of check_tree and --check, in English and Chinese."""

LANGUAGES = ("en", "zh")

# Each entry is (English, Chinese).
MESSAGES = {
    "valid": ("The tree is valid.", "这棵树是正确的。"),
    "invalid": ("The tree is not valid.", "这棵树不正确。"),
    "error": ("The tree cannot be graded.", "无法判定这棵树。"),
    "valid_options": ("It is valid with {options}.", "若题目要求为“{options}”，则它是正确的。"),
    "without": ("no {option}", "不用 {option}"),
    "notes": (
        "Its {count} tied choices or omitted empty branches are allowed; see .ties and .warnings.",
        "其中 {count} 处是并列最优的选择或省略的空分支，都是允许的，详见 .ties 和 .warnings。",
    ),
    "line": ("{location} ({rows}): {text}.", "{location}（{rows}）：{text}。"),
    "root": ("Root", "根结点"),
    "rows": ("rows {labels}", "样本 {labels}"),
    "row": ("row {labels}", "样本 {labels}"),
    "row_count": ("{count} rows", "{count} 个样本"),
    "no_rows": ("no rows", "没有样本"),
    "comma": (", ", "、"),
    "or": (" or ", " 或 "),
    "and": (" and ", " 且 "),
    # Measures.
    "gain": ("gain", "信息增益"),
    "gain_ratio": ("gain ratio", "增益率"),
    "gini_index": ("Gini index", "基尼指数"),
    "gini_decrease": ("Gini decrease", "基尼值的减少量"),
    "conditional_entropy": ("conditional entropy", "条件熵"),
    "score": ("score", "得分"),
    # Errors.
    "suboptimal_attribute": (
        "{actual} has {measure} {score}; expected {expected} ({best})",
        "{actual} 的{measure}为 {score}；应选 {expected}（{best}）",
    ),
    "below_average_gain": (
        "{actual} has {measure} {score}, but its gain is below average; "
        "expected {expected} ({best})",
        "{actual} 的{measure}为 {score}，但信息增益低于平均水平；应选 {expected}（{best}）",
    ),
    "unavailable_attribute": (
        "{actual} cannot split these rows any further; expected {expected} ({best})",
        "{actual} 已不能再划分这些样本；应选 {expected}（{best}）",
    ),
    "wrong_threshold": (
        "the threshold {actual} has {measure} {score}; expected {expected} ({best})",
        "划分点 {actual} 的{measure}为 {score}；应为 {expected}（{best}）",
    ),
    "needs_threshold": (
        "{attribute} is numeric, and needs a threshold; its best one here is {expected}",
        "{attribute} 是连续属性，应按划分点二分；它在此处的最优划分点为 {expected}",
    ),
    "needs_categories": (
        "{actual} is categorical, and has no threshold; expected branches for {expected}",
        "{actual} 是离散属性，没有划分点；应按取值 {expected} 建立分支",
    ),
    "needs_multiway": (
        "{actual} share a branch; expected one branch per category",
        "{actual} 被并入一个分支；应为每个取值建立一个分支",
    ),
    "needs_two_branches": (
        "the branches are {actual}; expected two branches",
        "此处的分支为 {actual}；应只分为两个分支",
    ),
    "overlapping_subsets": (
        "the subsets {actual} overlap; expected each category in one branch",
        "分支 {actual} 互相重叠；每个取值只应属于一个分支",
    ),
    "wrong_subsets": (
        "the subsets {actual} have {measure} {score}; expected {expected} ({best})",
        "二分 {actual} 的{measure}为 {score}；应为 {expected}（{best}）",
    ),
    "wrong_label": (
        "got {actual}; expected a leaf with the majority class, {expected}",
        "此处为 {actual}；应为叶结点，标记为样本最多的类 {expected}",
    ),
    "wrong_empty_label": (
        "got {actual}; expected a leaf with its parent's majority class, {expected}",
        "此处为 {actual}；应为叶结点，标记为父结点中样本最多的类 {expected}",
    ),
    "premature_leaf": (
        "the leaf {actual} has several classes; expected a split on {expected} ({measure} {best})",
        "叶结点 {actual} 含有多个类；应继续按 {expected} 划分（{measure} {best}）",
    ),
    "split_of_pure_node": (
        "all rows are {expected}; expected a leaf, not a split on {actual}",
        "样本全属于 {expected}；应为叶结点，不应再按 {actual} 划分",
    ),
    "split_beyond_limit": (
        "max_depth or min_gain is reached, or no attribute is left; expected the leaf {expected}, "
        "not a split on {actual}",
        "已达到 max_depth 或 min_gain，或属性已用完；应为叶结点 {expected}，不应再按 {actual} 划分",
    ),
    "missing_branch": ("the tree has no branch for these rows", "树中缺少这些样本所在的分支"),
    "unpruned_split": (
        "the validation accuracy is {split} with the split on {actual}, and {leaf} without it; "
        "expected the leaf {expected}",
        "按 {actual} 划分时验证集精度为 {split}，不划分时为 {leaf}；应剪为叶结点 {expected}",
    ),
    "pruned_split": (
        "the validation accuracy is {leaf} with the leaf {actual}, and {split} with a split on "
        "{expected}; expected the split",
        "作为叶结点 {actual} 时验证集精度为 {leaf}，按 {expected} 划分时为 {split}；不应剪枝",
    ),
    # Notations and files that cannot be read.
    "bad_node": (
        "{location}: a node must be a label or {{attribute: {{value: subtree}}}}, got {node}",
        "{location}：结点应为类别，或 {{属性: {{取值: 子树}}}} 的形式，实际为 {node}",
    ),
    "unknown_labels": (
        "the leaves have the labels {labels}, but the table has the classes {classes}",
        "叶结点的标记为 {labels}，而表中的类别为 {classes}；两者须一致才能判定",
    ),
    "unknown_subset": (
        'the table has no category "{actual}"; name the two branches with tuples of {expected}, '
        "or with '==value' and '!=value'",
        "表中没有取值“{actual}”；两个分支应写成由 {expected} 组成的元组，或 '==取值' 和 '!=取值'",
    ),
    "unknown_threshold": (
        "the branches {actual} do not name a threshold; write them as '<=0.5' and '>0.5'",
        "无法从分支 {actual} 读出划分点；请写成 '<=0.5' 和 '>0.5' 的形式",
    ),
    "unreadable_file": (
        "cannot read the file: {cause}",
        "无法读取该文件，它可能不存在或不是文本文件：{cause}",
    ),
    "large_file": ("the file must have at most {limit:,} bytes", "文件不能超过 {limit:,} 字节"),
    "no_tree": (
        "the file must hold a tree, as JSON or a printed Python dict",
        "文件中没有找到决策树；它应为 JSON 或用 print 输出的 Python 字典",
    ),
    "bad_syntax": (
        "the dict on line {line} is incomplete, or holds more than literals",
        "第 {line} 行开始的字典不完整，或含有字面量以外的内容",
    ),
    "several_trees": (
        "the file must hold one tree, got {count}",
        "文件中有 {count} 棵树；每个文件只能有一棵",
    ),
    "bad_tree": ("cannot read the tree: {cause}", "无法读取这棵树：{cause}"),
    "unknown_attribute": (
        "{actual} is not an attribute or a comparison such as 'x<=0.5'; expected {expected}",
        "{actual} 不是属性，也不是 '密度<=0.5' 这样的比较；应为 {expected}",
    ),
    "unknown_category": (
        'the table has no category "{actual}"; expected {expected}',
        "表中没有取值“{actual}”；应为 {expected}",
    ),
    # Warnings and ties.
    "omitted_empty_branch": (
        "this empty branch is omitted; Zhou's book makes it the leaf {expected}",
        "省略了这个空分支；西瓜书将它标记为叶结点 {expected}",
    ),
    "tied_attribute": (
        "{actual} is one of several valid attributes: {expected} ({measure} {best})",
        "{actual} 是并列最优的属性之一，可选 {expected}（{measure} {best}）",
    ),
    "tied_threshold": (
        "{actual} is one of several valid thresholds: {expected}",
        "{actual} 是并列最优的划分点之一，可选 {expected}",
    ),
    "tied_subsets": (
        "{actual} is one of several valid splits: {expected}",
        "{actual} 是并列最优的二分之一，可选 {expected}",
    ),
    "tied_label": (
        "{actual} is one of several valid labels: {expected}",
        "{actual} 是并列最多的类之一，可选 {expected}",
    ),
}


def translate(key: str, language: str, **fields: object) -> str:
    """Return the message ``key`` in ``language``, with its ``fields`` filled in."""
    return MESSAGES[key][LANGUAGES.index(language)].format(**fields)
