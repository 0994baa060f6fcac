"""The message catalog of the solution: (English, Chinese). The Chinese terms are the book's."""

from ..utils.validation import check_choice

LANGUAGES = ("en", "zh")

MESSAGES: dict[str, tuple[str, str]] = {
    # Separators and conditions
    "name_separator": (", ", "、"),
    "enumeration": ("{first}, {last}", "{first}和{last}"),
    "and": (" and ", " 且 "),
    "sentence_separator": (" ", ""),
    "omitted": ("... {count:,} more", "……另有 {count:,} 个"),
    "=": ("{name} = {operand}", "{name} = {operand}"),
    "<=": ("{name} <= {operand}", "{name} ≤ {operand}"),
    ">": ("{name} > {operand}", "{name} > {operand}"),
    "in": ("{name} in {operand}", "{name} ∈ {operand}"),
    "not in": ("{name} not in {operand}", "{name} 不属于 {operand}"),
    "is missing": ("{name} is missing", "{name} 缺失"),
    "is not missing": ("{name} is not missing", "{name} 不缺失"),
    "or_missing": ("({condition} or missing)", "（{condition} 或缺失）"),
    "arrow": ("->", "→"),
    "rho": ("rho", "ρ"),
    "sigma": ("sum", "∑"),
    "days": (" days", " 天"),
    "root": ("all rows", "根结点"),
    "empty_set": ("none", "无"),
    "class_value": ("{label}: {value}", "{label}：{value}"),
    "item_separator": (", ", "，"),
    "one_row": ("1 row ({counts})", "1 个样例（{counts}）"),
    "row_counts": ("{total} rows ({counts})", "{total} 个样例（{counts}）"),
    "subset": ("{symbol} = {rows}, {counts}", "{symbol} = {rows}，{counts}"),
    "branch": ("{condition}: {text}", "{condition}：{text}"),
    "row": ("row", "编号"),
    # The introduction
    "training_title": ("Growing the tree", "决策树的生成"),
    "problem": (
        "The class is {target}, and the attributes are {attributes}.",
        "类别标记为“{target}”，属性集为 {attributes}。",
    ),
    "method_gain": (
        "Each node splits on the highest information gain.",
        "每个结点按信息增益最大的属性划分。",
    ),
    "method_gini": (
        "Each node splits on the lowest Gini index.",
        "每个结点按基尼指数最小的属性划分。",
    ),
    "method_gain_ratio": (
        "Of the attributes with at least the average gain, each node splits on the one with the "
        "highest gain ratio.",
        "每个结点先找出信息增益不低于平均水平的属性，再从中选择增益率最高的进行划分。",
    ),
    "method_mdl": (
        "The MDL penalty of a split is the bits that encode its threshold or its subsets, plus "
        "2(K - 1) for each branch beyond two, divided by the node's row count. K is the node's "
        "class count. The net gain is the gain minus that penalty. Each node splits on the "
        "highest net gain. A split also costs 2K - 3 bits and the bits that encode its attribute. "
        "It is kept only if it and the splits kept below it save more bits than they cost. Rows "
        "with a missing value all follow one branch. A leaf's label is its most probable class, "
        "after smoothing toward its parent.",
        "设结点含 K 个类别。指明划分点或分组所需的比特数，加上两个之外每个分支的 2(K - 1) 比特，"
        "再除以结点的样例数，称为编码代价；信息增益减去编码代价，称为净增益。"
        "每个结点按净增益最大的属性划分。"
        "每次划分另需 2K - 3 比特以及指明属性所需的比特数；只有当它连同其下保留的划分所节省的比特数"
        "超过全部代价时，才予以保留。取值缺失的样例整体进入同一个分支。"
        "叶结点先按父结点的类别比例补入少量样例，再取概率最大的类别。",
    ),
    "notation": (
        "{D} is the rows of a node, {p} the proportion of class {k} among them, and {Dv} those "
        "that take branch {v} of an attribute {a}.",
        "记 {D} 为当前结点的样本集，{p} 为其中第 {k} 类样本所占的比例，{Dv} 为按属性 {a} 划分后第 "
        "{v} 个分支的样本集。",
    ),
    "note_missing": (
        "An attribute with missing values is scored on the rows that have a value, {known}, and "
        "the result is multiplied by their fraction, {rho}. A row with no value goes down every "
        "branch, its weight divided in proportion to their sizes.",
        "属性有缺失值时，先在无缺失值的样本子集 {known} 上计算，再乘以无缺失值样本所占的比例 "
        "{rho}。在划分属性上取值缺失的样本同时进入所有分支，其权重按各分支所占的比例分配。",
    ),
    "note_missing_gini": (
        "Gini indices of different rows cannot be compared, so such a node selects the highest "
        "Gini gain: the Gini impurity minus the Gini index.",
        "不同样本子集上的基尼指数不能直接比较，故此时改选基尼值降幅（基尼值减去基尼指数）最大的属性。",
    ),
    "note_weights": (
        "Rows are counted by weight, and a weight other than 1 is given in parentheses.",
        "样例数按权重计算，权重不为 1 时注在编号后的括号内。",
    ),
    "note_class_weights": (
        "The weights are not row counts, so splits are scored with a mean weight of 1 in each "
        "class. Labels use these class weights: {factors}. Validation rows get the same class "
        "proportions.",
        "所给权重不表示样例个数，故计算划分时把每个类别的权重缩放到平均为 1。"
        "确定类别标记时，各类的样例数再乘以相应的系数（{factors}）；验证集也加权到同样的类别比例。",
    ),
    "note_min_rows": (
        "A split needs two branches of at least {count} rows.",
        "每次划分须有两个分支各含至少 {count} 个样例。",
    ),
    "note_rounding": (
        "Values are rounded only for display, so recomputing may change the last digit.",
        "计算过程不作舍入，结果保留三位小数；若用舍入后的数值验算，末位可能略有出入。",
    ),
    # A candidate
    "node_rows": ("{subset}", "{subset}，其{impurity}为"),
    "candidate_title": ("Attribute {name}", "属性“{name}”"),
    "known_rows": ("With a value: {subset}", "无缺失值的样本子集 {subset}，其{impurity}为"),
    "excluded": ("Not a candidate: {names} ({reason}).", "{names}{reason}，不作候选。"),
    "excluded_used_above": ("used above, so one value is left", "已用于上层划分，只剩一个取值"),
    "excluded_constant": ("only one value here", "在该结点只有一个取值"),
    "excluded_all_missing": ("missing in every row here", "在该结点的取值全部缺失"),
    "excluded_one_class": ("the rows with a value are of one class", "有取值的样例全属同一类"),
    "excluded_min_rows": ("no two branches of min_rows", "分不出两个足够大的分支"),
    "midpoints": (
        "Sorted values: {values}. Their midpoints {t} are the candidates (formula 4.7).",
        "取值排序为 {values}，候选划分点 {t} 为相邻取值的中点（式 4.7）。",
    ),
    "missing_included": (
        "Missing values count on the side named below.",
        "缺失值计入下文注明的一侧。",
    ),
    "sample_size": ("Shown: {shown} of {total:,}.", "共 {total:,} 个，列出其中 {shown} 个。"),
    "best_ordinal_split": (
        "The best split in the order of its values:",
        "按取值的顺序二分，最优的是：",
    ),
    "one_versus_rest": ("Each value against the rest:", "依次将每个取值与其余取值分开："),
    "tied_thresholds": (
        "The thresholds {thresholds} tie, and the lowest wins.",
        "划分点 {thresholds} 并列最优，取其中最小的。",
    ),
    "best_threshold": ("The best is {threshold}:", "最优划分点为 {threshold}，由此得到两个子集："),
    "best_subsets": ("The selected subsets are:", "选用的分组为："),
    "description_length": (
        "It takes {bits} bits to encode this split, so:",
        "指明这一划分需要 {bits} 比特，故净增益为",
    ),
    # The comparison
    "comparison_title": ("Comparison", "比较与结论"),
    "attribute": ("attribute", "属性"),
    "threshold": ("threshold", "划分点"),
    "subsets": ("subsets", "分组"),
    "missing_or_known": ("missing or not", "是否缺失"),
    "missing_branch": ("missing values", "缺失值归入"),
    "separate_branch": ("own branch", "单独分支"),
    "left_branch": ("below", "较小一侧"),
    "right_branch": ("above", "较大一侧"),
    "known_fraction": ("known fraction", "无缺失比例"),
    "entropy": ("entropy", "信息熵"),
    "gini_impurity": ("Gini impurity", "基尼值"),
    "conditional_entropy": ("conditional entropy", "条件熵"),
    "gini_index": ("Gini index", "基尼指数"),
    "gini_gain": ("Gini gain", "基尼值降幅"),
    "gain": ("gain", "信息增益"),
    "mdl_penalty": ("MDL penalty", "编码代价"),
    "net_gain": ("net gain", "净增益"),
    "split_information": ("IV", "固有值"),
    "gain_ratio": ("gain ratio", "增益率"),
    "scores": ("The {measure}: {scores}.", "{measure}：{scores}。"),
    # The decision
    "unique_maximum": ("the highest {measure}", "{measure}最大"),
    "unique_minimum": ("the lowest {measure}", "{measure}最小"),
    "tied_maximum": ("the highest {measure}", "{measure}并列最大"),
    "tied_minimum": ("the lowest {measure}", "{measure}并列最小"),
    "above_average": (
        " of those with at least the average gain ({average})",
        "在信息增益不低于平均值 {average} 的属性中，",
    ),
    "decision_unique": (
        "Split on {name}{at}: it has {best}{restriction}.",
        "{restriction}{name}的{best}（{score}），故选它作为划分属性{at}。",
    ),
    "decision_tied": (
        "Split on {name}{at}: {names} tie at {score} for {best}{restriction}, and the first wins.",
        "{restriction}{names}的{best}（均为 {score}），故选排在最前的{name}作为划分属性{at}。",
    ),
    "decision_single": (
        "Split on {name}{at}: it is the only candidate ({measure} {score}).",
        "候选属性只有{name}（{measure}为 {score}），故选它作为划分属性{at}。",
    ),
    "distributed_rows": (
        "The rows with no value, {rows}, go down the branches with weights {fractions}.",
        "样例 {rows} 在该属性上取值缺失，同时进入各分支，权重依次乘以 {fractions}。",
    ),
    "quoted": ("{name}", "“{name}”"),
    "at_threshold": (" at {threshold}", "，划分点为 {threshold}"),
    "leaf": ("Leaf {label}, as {reason}; {counts}.", "{counts}，{reason}，标记为叶结点“{label}”。"),
    "empty_leaf": (
        "Leaf {label}, its parent's label, as no rows come here.",
        "样本集为空，标记为叶结点，沿用父结点的类别“{label}”。",
    ),
    "label_majority": ("As a leaf it is {label}.", "作为叶结点时类别为“{label}”。"),
    "label_tie": (
        "The classes tie, and the first in the table wins: {label}.",
        "样本数最多的类别不止一个，取数据集中最先出现的“{label}”。",
    ),
    "label_sorted_tie": (
        "The classes tie, and the first in sorted order wins: {label}.",
        "样本数最多的类别不止一个，取排序在前的“{label}”。",
    ),
    "label_smoothed": (
        "Smoothing toward its parent gives ({probabilities}), so {label} is most probable.",
        "按父结点的比例补入样例后，各类概率为（{probabilities}），故取“{label}”。",
    ),
    "label_smoothed_tie": (
        "Smoothing gives a tie ({probabilities}), and the first in sorted order wins: {label}.",
        "按父结点的比例补入样例后，概率并列最大（{probabilities}），取排序在前的“{label}”。",
    ),
    "stop_pure": ("its rows are all of one class", "全属同一类"),
    "stop_min_weight": ("it weighs no more than one row", "总权重不超过一个样例"),
    "stop_max_depth": ("it is at max_depth", "已达到设定的最大深度"),
    "stop_depth_limit": ("it is at the depth limit", "已达到深度上限"),
    "stop_min_gain": ("the best gain is below min_gain", "最优划分的增益低于设定的阈值"),
    "stop_mdl_pruned": (
        "its best split, with those below it, saves no more bits than they cost",
        "最优划分连同其下各划分所节省的比特数不足以抵偿编码代价",
    ),
    "stop_no_candidate": ("no attribute separates its rows", "没有属性能将其分开"),
    "stop_min_rows": ("no attribute gives branches of min_rows", "没有属性能分出足够大的分支"),
    "truncated": (
        "Only the top {shown} of the {total:,} nodes show their calculations.",
        "需要选择属性的结点共 {total:,} 个，仅最上层的 {shown} 个给出完整的计算过程。",
    ),
    "tree_title": ("The tree", "生成的决策树"),
    # Pruning
    "pre_title": ("Pre-pruning", "预剪枝"),
    "post_title": ("Post-pruning", "后剪枝"),
    "pre_rule": (
        "From the root, split only where the validation accuracy rises.",
        "从根结点开始，仅当划分能提高验证集精度时才进行划分。",
    ),
    "post_rule": (
        "From the deepest split, prune only where the validation accuracy rises.",
        "自底向上考察每个内部结点，仅当把子树替换为叶结点能提高验证集精度时才剪枝。",
    ),
    "validation_title": ("The validation rows", "验证集"),
    "note_fractional_rows": (
        "A row with a missing value is distributed over the branches, and each fraction is scored.",
        "有缺失值的验证样例按比例进入各分支，各部分分别计算对错。",
    ),
    "step_title": ("{path}, on {name}", "{path}：考察“{name}”"),
    "validation_rows": ("Validation rows here: {rows}.", "到达该结点的验证样例：{rows}。"),
    "node_counts": (
        "In training it has {counts}. {reason}",
        "该结点在训练集中共有 {counts}，{reason}",
    ),
    "child_counts": (
        "Branch {condition} has {counts}. {reason}",
        "分支“{condition}”共有 {counts}，{reason}",
    ),
    "child_labels": ("The split would label {rules}.", "划分后各分支的类别：{rules}。"),
    "tree": ("tree", "方案"),
    "accuracies": ("Accuracy: {accuracies}.", "验证集精度：{accuracies}。"),
    "correct_rows": ("correct rows", "分类正确的验证样例"),
    "accuracy": ("accuracy", "验证集精度"),
    "pre_before": ("as leaf {label}", "划分前（叶结点“{label}”）"),
    "pre_after": ("if split", "划分后"),
    "post_before": ("as subtree", "剪枝前"),
    "post_after": ("as leaf {label}", "剪枝后（叶结点“{label}”）"),
    "pre_comparison": (
        "{before} as leaf {label}, {after} if split",
        "划分前 {before}（叶结点“{label}”），划分后 {after}",
    ),
    "post_comparison": (
        "{before} as subtree, {after} as leaf {label}",
        "剪枝前 {before}，剪枝后 {after}（叶结点“{label}”）",
    ),
    "pre_applied": ("Split: the accuracy rises.", "精度提高，故进行划分。"),
    "pre_rejected": ("Leaf {label}: the accuracy does not rise.", "精度没有提高，故禁止划分。"),
    "post_rejected": ("Keep: pruning does not raise the accuracy.", "精度没有提高，故不剪枝。"),
    "post_applied": (
        "Prune to leaf {label}: the accuracy rises.",
        "精度提高，故剪为叶结点“{label}”。",
    ),
    "pre_tree_title": ("The pre-pruned tree", "预剪枝决策树"),
    "post_tree_title": ("The post-pruned tree", "后剪枝决策树"),
    "summary_title": ("The three trees", "三棵决策树的比较"),
    "unpruned": ("No pruning", "未剪枝"),
    "leaf_count": ("leaves", "叶结点数"),
}


def get_catalog(language: str) -> dict[str, str]:
    """Return the messages of ``language``, by key."""
    check_choice("language", language, LANGUAGES)
    index = LANGUAGES.index(language)
    return {key: translations[index] for key, translations in MESSAGES.items()}
