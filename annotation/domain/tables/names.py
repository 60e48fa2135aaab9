"""What people call the columns and values of a ratings table, in English and Chinese."""

import re

from challenge.common.tables.headers import Vocabulary


def _names(english: str, chinese: str = "") -> list[str]:
    """Each English name may be a plural, or end in `id`, `name` and the like."""
    endings = ("", "s", "id", "name", "code", "no", "number", "key")
    chinese_endings = ("", "id", "编号", "名", "名称", "姓名", "代码")
    return [name + ending for name in english.split() for ending in endings] + [
        name + ending for name in chinese.split() for ending in chinese_endings
    ]


COLUMNS = Vocabulary(
    {
        "rater": _names(
            "rater annotator listener evaluator assessor reviewer coder worker participant labeler labeller ratedby",
            "评分员 评分者 评分人 评分人员 打分人 打分员 标注员 标注者 标注人 评测员 评测人 评测者 评估员 评估者 "
            "评价者 评价人 评审 评审员 评委 听者 听众 听音人 听评人 被试 評分員 評分者 標註員",
        ),
        "system": _names("system sys team", "系统 队伍 团队 参赛队 参赛队伍 参赛团队 队 系統 隊伍"),
        "item": _names(
            "item dialogue dialog conversation utterance utt stimulus",
            "测试项 条目 对话 题目 语句 对话序号 題目 對話",
        ),
        "language": _names("language lang locale", "语言 语种 語言"),
        "dimension": _names(
            "dimension dim criterion criteria aspect metric",
            "维度 评分维度 评价维度 评测维度 指标 评价指标 评分项 維度",
        ),
        "score": _names("score rating", "分数 得分 评分 打分 分值 分數 評分"),
        "kind": ["rater kind", "rater type", "评分者类型", "评分员类型"],
        "task": _names("task", "任务"),
    }
)

# These names take a role only when no column above has it.
FALLBACK_COLUMNS = Vocabulary(
    {
        "rater": _names("judge user subject name who", "姓名 用户 裁判"),
        "system": _names("model condition method submission", "模型 方法 提交"),
        "item": ["id", "编号", *_names("sample clip audio file prompt sentence", "样本 音频 片段 文件 句子 项目 题号")],
        "dimension": _names("question attribute scale measure", "问题"),
        "score": _names("value mos grade vote mark answer", "成绩 等级"),
        "kind": ["type", "source", "类型", "类别", "来源"],
    }
)

# These name the item only where no column above does.
FILE_COLUMNS = Vocabulary(
    {
        "item": _names(
            "wav wavfile wavpath audiofile audiopath audiourl filepath path url recording video image",
            "录音 音频文件 音频路径 路径 链接",
        )
    }
)

# Raters are often asked these, so numbers under such a heading are taken for scores without further tests.
QUESTIONS = Vocabulary(
    {
        "question": _names(
            "naturalness quality similarity intelligibility fluency coherence relevance empathy overall mos cmos smos "
            "sig bak ovrl choice preference label",
            "自然度 音质 质量 相似度 可懂度 流畅度 连贯性 相关性 共情 总体 选择 偏好 标签",
        )
    }
)

# Numbers under these headings are not scores.
OTHER_COLUMNS = Vocabulary(
    {
        "other": _names(
            "comment note remark reason feedback time timestamp date createdat ratedat duration seconds timespent "
            "responsetime age gender no index row order trial session batch turn total sum mean average avg",
            "备注 评论 评语 说明 理由 时间 日期 评分时间 提交时间 时长 用时 耗时 年龄 性别 序号 顺序 批次 轮次 "
            "总分 合计 总计 平均 平均分 均分",
        )
    }
)
# Nor, most likely, are those under a heading that ends or starts like this, as `lead_time` and `n_plays` do.
METADATA_HEADING = re.compile(
    r"(?:.* )?(?:u?u?id|idx|index|no|nr|num|number|row|line|order|position|pos|seq|sequence|page|block|round|group|"
    r"version|seed|time|timestamp|stamp|date|at|year|years|month|day|duration|dur|elapsed|rt|ms|msec|s|sec|secs|"
    r"seconds|minutes|length|len|size|count|plays|replays|clicks|age|sex|gender|ip|hz|khz|db|snr|bitrate|reward|bonus|"
    r"comments?|notes?|feedback|status|progress|finished|latitude|longitude)(?: ?\d+)?"
    r"|(?:n|num|time|duration) .*|(?:is|has) \w+|.*(?:编号|序号|时间|时间戳|日期|时长|用时|耗时|次数|年龄|学号|工号)"
)
UNNAMED_COLUMN = re.compile(r"#?|Unnamed: \d+")
NUMBERED_RATER = re.compile(
    r"(?:rater|annotator|listener|coder|judge|r(?![a-z])|评分员|评分者|标注员|评委)[\W_]*(\d+|[a-z])", re.I
)

LANGUAGES = Vocabulary(
    {
        "zh": ["cn", "zh-cn", "zh-hans", "zho", "chi", "cmn", "chinese", "mandarin", "中文", "汉语", "普通话", "中"],
        "en": ["en-us", "en-gb", "eng", "english", "英文", "英语", "英"],
    }
)
KINDS = Vocabulary(
    {
        "human": ["person", "people", "rater", "listener", "人", "人工", "人类", "评分员"],
        "judge": ["llm", "model", "ai", "machine", "auto", "llm judge", "模型", "机器", "大模型", "裁判", "裁判模型"],
    }
)
